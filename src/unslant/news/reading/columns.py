"""The names that people give to columns."""

from dataclasses import fields

from unslant.core.files.tables import TEXT_COLUMNS
from unslant.news.case import Case

# Each in order of preference.
TEXT = (
    *("sentence", "frase", "text", "testo", "frasi", "testi", *TEXT_COLUMNS),
    *("contenuto", "corpo", "headline", "titolo", "titoli", "title"),
)
SOURCE = ("source", "originale", "original", "frase originale", "testo originale")
REWRITE = ("rewrite", "riscrittura", "output", "frase riscritta", "testo riscritto")
CASE = ("case", "caso")
USUAL = (*TEXT, *SOURCE, *REWRITE)
CARD_KEYS = tuple(field.name for field in fields(Case))
