"""What an article bears out of its case card: each claim of a suggestion needs a ground here."""
