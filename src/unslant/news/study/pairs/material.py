"""What every kind of data is read into: distinct sentences, their cases' cards, and what people decided."""

import json
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from unslant.core.errors import UnslantError
from unslant.core.files.table_formats import unescaped
from unslant.italian.tokens import canonical
from unslant.news.case import Case
from unslant.news.examples import CASE_ID, Row, folded
from unslant.news.reading.rows import CASE

MAX_SENTENCES = 100_000
MAX_CASE_SENTENCES = 2_000  # each low one is compared with each high one: a million pairs

Kind = Literal["authors", "table", "articles", "spreadsheet"]
Key = tuple[str, str]  # a case, and one spelling of a sentence

# Punctuation that was read as Latin-1: first what is left of its UTF-8, then Windows-1252.
_PUNCTUATION = {
    "'\x80\x9c": "“",
    "'\x80\x9d": "”",
    **{chr(byte): bytes([byte]).decode("cp1252") for byte in b"\x85\x91\x92\x93\x94\x96\x97"},
}
_UNPRINTABLE = re.compile(
    r"'\x80[\x9c\x9d]|\x80[\x80-\x9f]|\x1b\[[\d;]*m"
    r"|[\x00-\x08\x0e-\x1b\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]"
)


@dataclass(frozen=True)
class PairOptions:
    """How sentences are read, labelled and paired.

    Args:
        column: A table's column of sentences, if not the usual one.
        relabel: Use the scorer and proposals, and not the data's own labels and alignments.
        all_sentences: Keep articles' sentences that name no violence or death.
        margin: Leave out sentences whose score is nearer to 0.
        threshold: The similarity that a proposal needs.
        partners: How many of a sentence's nearest are tried. The benchmark chose this and the threshold.
        each_once: Use each sentence in one pair at most.
        test_share, seed: The share of the pairs that is for testing, and what chooses its cases. Unless one
            is given, a spreadsheet keeps its own split.
    """

    column: str | None = None
    relabel: bool = False
    all_sentences: bool = False
    margin: float = 0.0
    threshold: float = 0.31
    partners: int = 10
    each_once: bool = False
    test_share: float | None = None
    seed: int | None = None

    def __post_init__(self) -> None:
        for name, is_allowed, allowed in (
            ("margin", self.margin >= 0, "0 or more, such as 0.25"),
            ("threshold", 0 <= self.threshold <= 1, "a similarity from 0 to 1"),
            ("partners", self.partners >= 1, "1 or more"),
            ("test_share", 0 <= (self.test_share or 0) < 1, "a share from 0 to under 1, such as 0.2"),
        ):
            if not is_allowed:
                raise UnslantError(f"`{name}=` is {getattr(self, name)}. Give {allowed}.")


@dataclass(eq=False)
class Entry:
    """A distinct sentence of a case."""

    text: str
    case_id: str
    is_high: bool | None = None  # None until the scorer has labelled it
    score: float | None = None
    article: str = ""
    note: str = ""


@dataclass(frozen=True)
class Candidate:
    low: Entry
    high: Entry
    is_same: bool | None  # whether the two tell the same facts; None where people left it open
    similarity: float | None = None
    note: str = ""


@dataclass
class Material:
    kind: Kind
    name: str  # for messages
    entries: dict[Key, Entry] = field(default_factory=dict)
    cards: dict[str, Case] = field(default_factory=dict)
    candidates: list[Candidate] | None = None  # None where they are still to be proposed
    is_test: dict[str, bool] = field(default_factory=dict)  # by case, where a split came with the data
    left_out: Counter[str] = field(default_factory=Counter)  # by reason
    _sizes: Counter[str] = field(default_factory=Counter)
    _spellings: dict[str, str] = field(default_factory=dict)
    _merged: set[tuple[str, Case]] = field(default_factory=set)

    def case_named(self, name: str) -> str:
        """Give a case one name however it is typed, or the split could put it on both sides."""
        return self._spellings.setdefault(folded(tidied(name)), tidied(name))

    def case_of(self, row: Row) -> str:
        """Name the row's case, and add what the row gives to its card. The victim's will do for a name."""
        name, card = row.case()
        # Where other rows have names, one named after its victim would part from its case.
        has_names = row.column(CASE_ID) or (row.column(CASE) and row.column(("victim",)))
        if not (case_id := self.case_named(name or ("" if has_names else card.victim or ""))):
            if not row.column((*CASE_ID, *CASE, "victim")):
                raise row.no_column("'case' (or 'caso')", "Add it: sentences are paired within a case.")
            raise UnslantError(f"{row.place}: the case has no name. Give its name or number in every row.")
        self.add_card(case_id, card, row.place)
        return case_id

    def add(self, entry: Entry, place: str) -> Entry:
        """Add a sentence, and give the entry that stands for it: an earlier one, if its case has it."""
        entry.text = tidied(entry.text)
        key = (entry.case_id, canonical(entry.text))
        if not any(map(str.isalnum, key[1])):
            raise UnslantError(f"{place}: {entry.text[:40]!r} has no words. Write a sentence, or delete it.")
        if key not in self.entries:
            self.entries[key] = entry
            self._sizes[entry.case_id] += 1
            self._check_limits(entry.case_id, place)
        return self.entries[key]

    def add_card(self, case_id: str, card: Case, place: str) -> None:
        """Rows may each give a part of their case's card, and must not contradict one another."""
        if (case_id, card) in self._merged:
            return
        self._merged.add((case_id, card))
        known, new = known_keys(self.cards.get(case_id, Case())), known_keys(card)
        for key, value in new.items():
            if known.setdefault(key, value).casefold() != value.casefold():
                raise UnslantError(
                    f"{place}: {key} is {value!r}, but an earlier row of case {case_id!r} has "
                    f"{known[key]!r}. Make it the same in all the rows of the case, or give it in one alone."
                )
        try:
            self.cards[case_id] = Case(**known)  # type: ignore[arg-type]
        except UnslantError as error:
            raise UnslantError(f"{place}: {error}") from error

    def drop(self, entries: set[Entry], reason: str) -> None:
        self.entries = {key: entry for key, entry in self.entries.items() if entry not in entries}
        self.left_out[reason] += len(entries)

    def _check_limits(self, case_id: str, place: str) -> None:
        if self._sizes[case_id] > MAX_CASE_SENTENCES:
            raise UnslantError(
                f"{place}: case {case_id!r} is past the limit of {MAX_CASE_SENTENCES:,} sentences. "
                "Leave out some of its articles."
            )
        if len(self.entries) > MAX_SENTENCES:
            raise UnslantError(
                f"{place}: past the limit of {MAX_SENTENCES:,} sentences. Give fewer cases at a time."
            )


def known_keys(card: Case) -> dict[str, str]:
    """Give what a card knows as a spreadsheet's cells."""
    return {
        key: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for key, value in card.as_dict().items()
        if value != "unknown"
    }


def tidied(text: str) -> str:
    """Put text on one line, without the control characters that a workbook cannot hold or shows as boxes."""
    text = _UNPRINTABLE.sub(lambda match: _PUNCTUATION.get(match[0], ""), unescaped(text))
    return " ".join(unicodedata.normalize("NFC", text).split())
