"""What counts as a word, for lexicons and sentences alike."""

import re
import unicodedata
from functools import cached_property, lru_cache

Edit = tuple[int, int, str]  # the characters to replace, and what replaces them

WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f\u00ad])*+")
_UNACCENTED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "ß": "ss", "ð": "d", "þ": "th"}
)


def fold(word: str) -> str:
    return (
        word.lower() if word.isascii() else unicodedata.normalize("NFC", word.replace("\u00ad", "")).lower()
    )


@lru_cache(maxsize=50_000)
def plain(word: str) -> str:
    """Write a word as an e-mail address would: "O'Néil" gives "oneil"."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", word.lower()))).translate(_UNACCENTED)


def word_key(entry: str) -> tuple[str, ...]:
    """`African-American` and `african american` have the same key."""
    return tuple(fold(word) for word in WORD.findall(entry))


class Tokens:
    """The words of a sentence, and what lies between them."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.spans = [match.span() for match in WORD.finditer(text)]
        self.written = [text[start:end] for start, end in self.spans]
        self.folded = [fold(word) for word in self.written]
        self.is_lower, self.is_upper = text.islower(), text.isupper()

    def __len__(self) -> int:
        return len(self.spans)

    def word(self, index: int) -> str:
        """The folded word, or nothing beyond either end."""
        return self.folded[index] if 0 <= index < len(self) else ""

    def gap(self, index: int) -> str:
        """The text between word `index` and the one before it; `len(self)` gives the tail."""
        start = self.spans[index - 1][1] if index > 0 else 0
        return self.text[start : self.spans[index][0] if index < len(self) else None]

    def adjoins(self, index: int) -> bool:
        """Whether only space parts word `index` from the one before it."""
        return 0 < index < len(self) and self.gap(index).isspace()

    def is_capitalised(self, index: int) -> bool:
        return (
            0 <= index < len(self) and self.written[index][0].isupper() and not self.written[index].isupper()
        )

    def opens_sentence(self, index: int) -> bool:
        return index == 0 or bool(re.search(r"[.!?:]\W*\s|\s[\"“‘]$", self.gap(index)))

    @cached_property
    def is_title(self) -> bool:
        """Whether every longer word has a capital, as in a headline."""
        return len(self) > 3 and all(word[0].isupper() for word in self.written if len(word) > 4)

    def stands_out(self, index: int) -> bool:
        """Whether word `index` would have a capital whatever it meant."""
        return self.opens_sentence(index) or "\n" in self.gap(index) or self.is_title


def is_shouted(written: str, listed: str) -> bool:
    return written.isupper() and not listed.isupper() and len(written) > 1


def styled(target: str, written: str, listed: str, opens_sentence: bool) -> str:
    """Carry over the capitals and hyphens that are the writer's, and not those that belong to the word."""
    if "-" in written and "-" not in listed:
        target = target.replace(" ", "-")
    if is_shouted(written, listed):
        return target.upper()
    if written.islower() and not listed.islower():
        return target.lower()
    if " " in written and written.istitle() and not listed.istitle():
        return " ".join(word[0].upper() + word[1:] for word in target.split())
    if written[0].isupper() and (listed[0].islower() or opens_sentence):
        return target[0].upper() + target[1:]
    return target
