"""The English grammar that a swap needs: her/his/him/hers, a/an, and which words are ordinary."""

from unslant.debias.people.english.phrases import stands_as_noun
from unslant.debias.people.english.pronouns import her_is_determiner, his_is_determiner
from unslant.debias.people.english.words import indefinite_article, is_ordinary_word, word_classes

__all__ = [
    "her_is_determiner",
    "his_is_determiner",
    "indefinite_article",
    "is_ordinary_word",
    "stands_as_noun",
    "word_classes",
]
