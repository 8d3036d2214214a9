"""Labelled sentences, pairs and systems' outputs: what engines learn from, and what studies compare.

Each is a row of a table. unslant writes JSON Lines, in which `case` holds the whole card.
"""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError
from unslant.core.files.headers import as_number, find_column
from unslant.core.files.tables import Record, listed_columns, read_records
from unslant.core.files.text import display_name
from unslant.news.case import Case
from unslant.news.guard.check import MAX_CHARS
from unslant.news.reading.rows import CARD_KEYS, CASE, REWRITE, SOURCE, TEXT, card_of, required_text

CASE_ID = ("case_id", "event", "event_id", "event:id", "id caso")
BLAME = ("blame", "colpa", "label", "etichetta")
LOW = ("low", "bassa", "sentence_low", *SOURCE)
HIGH = ("high", "alta", "sentence_high", "target")
SYSTEM = ("system", "sistema", "model", "modello")

IS_HIGH = {"high": True, "alta": True, "alto": True, "low": False, "bassa": False, "basso": False}

_CARD_COLUMNS = tuple((key,) for key in CARD_KEYS)
_WHOLE_NUMBER = re.compile(r"(\d+)[.,]00?")
_LINE_ENDS = re.compile("[\x85\u2028\u2029]")  # JSON leaves them bare, and some readers end a line there


@dataclass(frozen=True)
class Labelled:
    text: str
    is_high: bool  # in blame on the perpetrator
    case_id: str = ""
    case: Case = field(default_factory=Case)


@dataclass(frozen=True)
class Pair:
    """Two sentences that tell the same facts, with low and with high blame on the perpetrator."""

    low: str
    high: str
    case_id: str = ""
    case: Case = field(default_factory=Case)


@dataclass(frozen=True)
class Output:
    source: str
    rewrite: str  # empty where the system gave nothing
    system: str
    case_id: str = ""
    case: Case = field(default_factory=Case)


def read_labelled(path: StrPath) -> list[Labelled]:
    sentences = []
    for row in rows_of(path, "labelled sentences", TEXT, BLAME):
        label = row.text(BLAME)
        if label.lower() not in IS_HIGH:
            raise UnslantError(f"{row.place}: the blame is {label!r}. Write low or high.")
        sentences.append(Labelled(row.text(TEXT), IS_HIGH[label.lower()], *row.case()))
    return sentences


def read_pairs(path: StrPath) -> list[Pair]:
    return [Pair(row.text(LOW), row.text(HIGH), *row.case()) for row in rows_of(path, "pairs", LOW, HIGH)]


def read_outputs(path: StrPath) -> list[Output]:
    """Read systems' outputs. Without a `system` column, the file's name is the system's."""
    outputs, system = [], Path(display_name(path).removesuffix(".gz")).stem
    for row in rows_of(path, "rewrites", SOURCE, REWRITE):
        texts = row.text(SOURCE), row.text(REWRITE, may_be_empty=True)
        outputs.append(Output(*texts, row.label(SYSTEM) or system, *row.case()))
    return outputs


def as_json_lines(items: Iterable[Labelled | Pair | Output]) -> str:
    lines = []
    for item in items:
        row: dict[str, Any] = asdict(item)
        row["case"] = item.case.as_dict()
        if isinstance(item, Labelled):
            row["blame"] = "high" if row.pop("is_high") else "low"
        line = json.dumps(row, ensure_ascii=False)
        lines.append(_LINE_ENDS.sub(lambda end: f"\\u{ord(end[0]):04x}", line) + "\n")
    return "".join(lines)


@dataclass(frozen=True)
class Row:
    """A record of a user's table, whose errors name the file and the place."""

    record: Record
    # Shared by a file's rows, so that a card is checked, and warned of, once.
    cards: dict[str, Case] = field(default_factory=dict, repr=False, compare=False)

    @property
    def place(self) -> str:
        return f"{self.record.file}, {self.record.place}"

    def column(self, names: Sequence[str]) -> str | None:
        """Find the name under which this row has the column."""
        return find_column(self.record.values, names)

    def text(self, names: Sequence[str], *, may_be_empty: bool = False) -> str:
        text = required_text(self.record, names)
        if not text and not may_be_empty:
            raise UnslantError(f"{self.place}: {names[0]!r} is empty. Fill it in, or delete the row.")
        if len(text) > MAX_CHARS:
            raise UnslantError(
                f"{self.place}: {names[0]!r} has {len(text):,} characters; the limit is {MAX_CHARS:,}. "
                "Give one sentence a row."
            )
        return text

    def label(self, names: Sequence[str]) -> str:
        """Read a name, or a number, which a spreadsheet may have made 12.0."""
        value = self.record.get(self.column(names))
        text = "" if value is None or isinstance(value, dict | list) else str(value).strip()
        return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(text)) else text

    def keyword(self, names: Sequence[str]) -> str:
        """Read a cell that holds one of a few words, however it was typed."""
        return folded(self.label(names))

    def number(self, names: Sequence[str]) -> float | None:
        return as_number(self.keyword(names))

    def no_column(self, wanted: str, remedy: str) -> UnslantError:
        return UnslantError(
            f"{self.place}: no column {wanted} among: {listed_columns(self.record.values)}. {remedy}"
        )

    def case(self) -> tuple[str, Case]:
        """Read the case's name and its card. A `case` column may hold either."""
        name = self.label(CASE)
        name = "" if name.startswith("{") else name
        columns = filter(None, map(self.column, _CARD_COLUMNS if name else (CASE, *_CARD_COLUMNS)))
        values = {column: self.record.values[column] for column in columns}
        if (written := repr(values)) not in self.cards:
            if year := self.column(("year",)):
                values[year] = self.label(("year",))
            keys = card_of(Record(self.record.place, values, self.record.file))
            self.cards[written] = Case.from_mapping(keys, self.place) if keys else Case()
        return self.label(CASE_ID) or name, self.cards[written]


def rows_of(path: StrPath, what: str, *columns: Sequence[str]) -> Iterator[Row]:
    cards: dict[str, Case] = {}
    return (Row(record, cards) for record in read_records(path, what, *columns))


def folded(name: str) -> str:
    """Give one spelling to names that were typed by hand: "Ferri" and "FERRI." are the same."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")
