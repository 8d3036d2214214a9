"""The Italian grammar that a swap needs: articles, and agreement in gender."""

from unslant.debias.people.italian.grammar import Grammar
from unslant.debias.people.italian.words import word_classes

__all__ = ["Grammar", "word_classes"]
