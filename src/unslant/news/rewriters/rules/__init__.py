"""The default engine: small edits by rule, with words from the sentence and the card alone."""
