"""First names that tests use. Fitting never sees them, so a test measures names that are new to it."""

from collections.abc import Iterable
from pathlib import Path

from unslant.core.files.documents import read_document
from unslant.debias.people.english import is_ordinary_word
from unslant.debias.people.lexicon import Lexicon
from unslant.debias.people.people import listed_first_names
from unslant.debias.people.tokens import WORD, fold

_PAPERS_OWN = {"john", "mary"}


class HeldOutNames:
    def __init__(self, more: Iterable[str] = (), lexicon: Lexicon | None = None) -> None:
        listed = read_document(Path(__file__).with_name("held_out_names.toml"))
        names = [*listed["names"], *listed_first_names("tests"), *more]
        # What a lexicon lists in lower case is a word in its language, as "donna" is in Italian.
        words = {word for row in lexicon.words for word in row} if lexicon else set()
        self.names = frozenset(map(fold, names)) - _PAPERS_OWN - words

    def appear_in(self, sentence: str) -> bool:
        return any(
            fold(word) in self.names and not (word.islower() and is_ordinary_word(word))  # "the bill"
            for word in WORD.findall(sentence)
        )
