"""The spreadsheet that people correct: its columns, writing it, and reading it or any table of pairs back.

It is a single sheet that holds everything, since a CSV file keeps no other: a row for each candidate,
then one for each sentence that is in none.
"""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.comments import Comment
from openpyxl.formatting.rule import Rule
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from unslant.core.errors import UnslantError, warn
from unslant.core.progress import Progress
from unslant.news import examples
from unslant.news.case import CHOICES
from unslant.news.examples import IS_HIGH, Row
from unslant.news.reading.rows import CARD_KEYS
from unslant.news.study.pairs.material import Candidate, Entry, Material, known_keys, tidied

OMIT = "omit"
Values = dict[str, str | float | None]  # by column name
_CARD_HINT = "The case's card. Give it in one row of the case, or the same in all."
_SPARE_ROWS = 1000  # the lists of choices also serve rows that people add
_LINE_POINTS, _MAX_ROW_POINTS = 15, 409
_WRITTEN = {True: "yes", False: "no", None: None}
_YES = ("yes", "y", "sì", "si", "sí", "si'", "s", "true", "vero", "1")
_NO = ("no", "n", "false", "falso", "0")
_ANSWERS = {**dict.fromkeys(_YES, True), **dict.fromkeys(_NO, False)}
_LABELS = {OMIT: OMIT, **{word: "high" if is_high else "low" for word, is_high in IS_HIGH.items()}}
Value = TypeVar("Value")


@dataclass(frozen=True)
class Column:
    names: tuple[str, ...]  # the first is written, and any is read
    width: int
    hint: str
    choices: tuple[str, ...] = ()
    number_format: str = "General"


def _sentence(names: tuple[str, ...], how: str) -> Column:
    return Column(names, 58, f"A sentence that {how}. For a new pair, copy two sentences into a row.")


def _blame(side: str) -> Column:
    hint = f"Correct the label here, in any one of the sentence's rows. '{OMIT}' leaves the sentence out."
    return Column((f"{side} blame",), 9, hint, ("low", "high", OMIT))


def _score(side: str) -> Column:
    hint = "How much readers think that it blames the perpetrator; 0 is average. Never a measure of guilt."
    return Column((f"{side} score",), 9, hint, number_format="0.00")


CASE = Column(("case",), 14, "Sentences are paired within a case.", number_format="@")
LOW = _sentence(examples.LOW, "puts little blame on the perpetrator")
HIGH = _sentence(examples.HIGH, "blames the perpetrator")
SAME = Column(
    ("same facts", "stessi fatti"),
    9,
    "Do the two tell the same part of the case? Only rows with yes become pairs.",
    ("yes", "no"),
)
LOW_BLAME, HIGH_BLAME = _blame("low"), _blame("high")
NOTE = Column(("note", "notes", "nota"), 24, "For your own remarks.")
SIMILARITY = Column(("similarity",), 12, "From 0 to 1. A proposal rests on it.", number_format="0.000")
LOW_SCORE, HIGH_SCORE = _score("low"), _score("high")
LOW_ARTICLE, HIGH_ARTICLE = (
    Column((f"{side} article",), 22, "Where the sentence was first found.") for side in ("low", "high")
)
SPLIT = Column(("split",), 9, "To move a case, change all of its rows.", ("train", "test"))

_SIDES = {
    "low": (LOW, LOW_BLAME, LOW_SCORE, LOW_ARTICLE),
    "high": (HIGH, HIGH_BLAME, HIGH_SCORE, HIGH_ARTICLE),
}
_OURS = (LOW_BLAME, HIGH_BLAME, SIMILARITY)
_PROSE = (LOW, HIGH, NOTE)
COLUMNS = (
    *(CASE, LOW, HIGH, SAME, LOW_BLAME, HIGH_BLAME, NOTE),
    *(SIMILARITY, LOW_SCORE, HIGH_SCORE, LOW_ARTICLE, HIGH_ARTICLE, SPLIT),
)


def write_sheet(material: Material, progress: Progress) -> bytes:
    shown = [*COLUMNS, *(Column((key,), 16, _CARD_HINT, CHOICES.get(key, ())) for key in CARD_KEYS)]
    rows = list(_rows(material))
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Pairs")
    _lay_out(sheet, shown, len(rows))
    sheet.append([_heading(sheet, column) for column in shown])
    styles = {column.names[0]: _style(sheet, column) for column in shown}
    for at, values in enumerate(rows, start=2):
        progress("Writing the spreadsheet", at - 1, len(rows))
        sheet.row_dimensions[at].height = _height(values)
        sheet.append([_cell(sheet, values.get(name), style) for name, style in styles.items()])
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _rows(material: Material) -> Iterator[Values]:
    candidates: Sequence[Candidate] = material.candidates or []
    cases: dict[str, Values] = {
        case_id: {"case": case_id, "split": "test" if is_test else "train"}
        for case_id, is_test in material.is_test.items()
    }
    for case_id in cases.keys() & material.cards.keys():
        cases[case_id].update(known_keys(material.cards[case_id]))
    for each in candidates:
        own: Values = {"same facts": _WRITTEN[each.is_same], "similarity": each.similarity, "note": each.note}
        yield cases[each.low.case_id] | _side(each.low) | _side(each.high) | own
    paired = {entry for each in candidates for entry in (each.low, each.high)}
    for entry in material.entries.values():
        if entry not in paired or entry.note:
            yield cases[entry.case_id] | _side(entry) | {"note": entry.note}


def _side(entry: Entry) -> Values:
    side = "high" if entry.is_high else "low"
    cells = (entry.text, side, entry.score, entry.article)
    return {column.names[0]: cell for column, cell in zip(_SIDES[side], cells, strict=True)}


def _height(values: Values) -> int:
    """Not every program fits a row to its wrapped text on opening."""
    lines = max(len(str(values.get(column.names[0]) or "")) // (column.width - 4) + 1 for column in _PROSE)
    return min(lines * _LINE_POINTS + 4, _MAX_ROW_POINTS)


def _lay_out(sheet: Any, shown: list[Column], rows: int) -> None:
    sheet.freeze_panes = "B2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(shown))}{rows + 1}"
    sheet.row_dimensions[1].height = 2 * _LINE_POINTS + 4
    marked = {SAME: ("yes", "C6EFCE"), LOW_BLAME: ("high", "FFEB9C"), HIGH_BLAME: ("low", "FFEB9C")}
    for at, column in enumerate(shown, start=1):
        letter = get_column_letter(at)
        sheet.column_dimensions[letter].width = column.width
        cells = f"{letter}2:{letter}{rows + _SPARE_ROWS}"
        if column.choices:
            choices = DataValidation("list", f'"{",".join(column.choices)}"', allow_blank=True, sqref=cells)
            choices.showErrorMessage, choices.error = True, f"Choose from: {', '.join(column.choices)}."
            sheet.data_validations.append(choices)
        if column in marked:
            value, colour = marked[column]
            rule = Rule("cellIs", operator="equal", formula=[f'"{value}"'])
            rule.dxf = DifferentialStyle(fill=PatternFill(bgColor=colour))
            sheet.conditional_formatting.add(cells, rule)


def _heading(sheet: Any, column: Column) -> Any:
    cell = WriteOnlyCell(sheet, column.names[0])
    cell.font = Font(name="Calibri", size=11, bold=True)
    cell.fill = PatternFill("solid", fgColor="DDE3EA")
    cell.alignment = Alignment(wrap_text=True, vertical="top")
    cell.comment = Comment(column.hint, "unslant", height=110, width=280)
    return cell


def _style(sheet: Any, column: Column) -> Any:
    """Make a column's style once: styling cell by cell takes most of the time."""
    cell: Any = WriteOnlyCell(sheet)
    is_prose = column in _PROSE
    cell.alignment = Alignment(wrap_text=is_prose, vertical="top")
    cell.number_format = column.number_format
    cell.quotePrefix = is_prose  # it stays text when someone edits it
    return cell._style


def _cell(sheet: Any, value: str | float | None, style: Any) -> Any:
    if value in (None, ""):
        return None
    cell: Any = WriteOnlyCell(sheet, value)
    cell._style = copy(style)
    if isinstance(value, str):
        cell.data_type = "s"  # or "=..." would be a formula, and "#N/A" an error
    return cell


@dataclass
class _Labels:
    """A sentence stands in many rows. A label that is not its column's is a correction, and holds for all."""

    sides: dict[str, str] = field(default_factory=dict)  # each with the first place that says so
    corrections: dict[str, str] = field(default_factory=dict)

    def settled(self, text: str, file: str) -> str:
        said = {OMIT: ""} if OMIT in self.corrections else self.corrections or self.sides
        if len(said) > 1:
            raise UnslantError(
                f"{file}: {text[:60]!r} is low at {said['low']} and high at {said['high']}. "
                "Give it one label in the blame columns."
            )
        return next(iter(said))


def is_table_of_pairs(row: Row) -> bool:
    has_both = row.column(LOW.names) and row.column(HIGH.names)
    return bool(has_both or row.column(SAME.names))


def read_sheet(rows: Iterable[Row], name: str, progress: Progress) -> Material:
    material = Material("spreadsheet", name)
    labels: dict[Entry, _Labels] = {}
    answered: list[tuple[Candidate, str]] = []
    for done, row in enumerate(rows, start=1):
        progress("Reading rows", done)
        if not any(row.label(side.names) or not row.column(side.names) for side, *_ in _SIDES.values()):
            continue  # people delete a pair by clearing its sentences
        case_id = material.case_of(row)
        _read_split(row, case_id, material)
        low, high = (_entry(row, side, case_id, material, labels) for side in _SIDES)
        note = tidied(row.label(NOTE.names))
        if low and high:
            similarity = _number(row, SIMILARITY)
            answered.append((Candidate(low, high, _answer(row), similarity, note), row.record.place))
        elif alone := low or high:
            alone.note = note or alone.note
    settled = {entry: said.settled(entry.text, name) for entry, said in labels.items()}
    for entry, label in settled.items():
        entry.is_high = None if label == OMIT else label == "high"
    material.drop({entry for entry in settled if entry.is_high is None}, "omitted_sentences")
    if not material.entries:
        raise UnslantError(f"{name} has no sentence left. Fill in the columns low and high.")
    material.candidates = _standing(answered, material)
    return material


def _entry(
    row: Row, side: str, case_id: str, material: Material, labels: dict[Entry, _Labels]
) -> Entry | None:
    sentence, blame, score, article = _SIDES[side]
    if row.column(sentence.names) and not row.label(sentence.names):
        return None
    text, source = row.text(sentence.names), tidied(row.label(article.names))
    entry = material.add(Entry(text, case_id, None, _number(row, score), source), row.place)
    said, label = labels.setdefault(entry, _Labels()), _chosen(row, blame, _LABELS) or side
    (said.sides if label == side else said.corrections).setdefault(label, row.record.place)
    return entry


def _answer(row: Row) -> bool | None:
    if row.column(SAME.names):
        return _chosen(row, SAME, _ANSWERS)
    if any(row.column(column.names) for column in _OURS):  # or every rejected row would become a pair
        raise UnslantError(f"{row.place}: no column 'same facts'. Put it back, or give it that name again.")
    return True


def _read_split(row: Row, case_id: str, material: Material) -> None:
    is_test = _chosen(row, SPLIT, {"train": False, "train+dev": False, "test": True})
    if is_test is not None and material.is_test.setdefault(case_id, is_test) != is_test:
        raise UnslantError(
            f"{row.place}: case {case_id!r} is in both train and test. Give all of its rows one split."
        )


def _chosen(row: Row, column: Column, meanings: Mapping[str, Value]) -> Value | None:
    word = row.keyword(column.names)
    if word and word not in meanings:
        raise UnslantError(
            f"{row.place}: {column.names[0]!r} is {word[:40]!r}. Write {' or '.join(column.choices)}."
        )
    return meanings.get(word)


def _number(row: Row, column: Column) -> float | None:
    if (value := row.number(column.names)) is None and (cell := row.label(column.names)):
        raise UnslantError(
            f"{row.place}: {column.names[0]!r} is {cell[:40]!r}, not a number. Clear the cell."
        )
    return value


def _standing(answered: list[tuple[Candidate, str]], material: Material) -> list[Candidate]:
    """Keep the distinct candidates that still have a low and a high sentence."""
    kept: dict[tuple[Entry, Entry], tuple[Candidate, str]] = {}
    for each, place in answered:
        if {each.low.is_high, each.high.is_high} != {False, True}:
            if each.is_same and each.low.is_high == each.high.is_high is not None:
                material.left_out["pairs_with_one_label"] += 1
            continue
        each = replace(each, low=each.high, high=each.low) if each.low.is_high else each
        earlier, earlier_place = kept.setdefault((each.low, each.high), (each, place))
        if {earlier.is_same, each.is_same} == {False, True}:
            raise UnslantError(
                f"{material.name}, {place}: {earlier_place} gives this pair the other answer. Keep one."
            )
        material.left_out["repeated_pairs"] += earlier is not each
        if earlier.is_same is None:
            kept[each.low, each.high] = (each, place)
    if places := [place for each, place in kept.values() if each.is_same is None]:
        material.left_out["unanswered_pairs"] = len(places)
        warn(f"{material.name}: {len(places)} pair(s) have neither yes nor no, the first at {places[0]}.")
    return [each for each, _ in kept.values()]
