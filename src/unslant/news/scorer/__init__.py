"""How readers perceive a sentence: the scorers, and the training of the default one."""
