"""The spreadsheet that people correct: a row per candidate, then one per sentence that is in none."""

import io
from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.comments import Comment
from openpyxl.formatting.rule import Rule
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from unslant.core.progress import Progress
from unslant.news.case import CHOICES
from unslant.news.reading.columns import CARD_KEYS
from unslant.news.study.pairs import sheet_columns as columns
from unslant.news.study.pairs.material import Candidate, Entry, Material, known_keys
from unslant.news.study.pairs.sheet_columns import Column

Values = dict[str, str | float | None]  # by column name

_CARD_HINT = "The case's card. Give it in one row of the case, or the same in all."
_SPARE_ROWS = 1000  # the lists of choices also serve rows that people add
_LINE_POINTS, _MAX_ROW_POINTS = 15, 409
_ANSWERS = {True: "yes", False: "no", None: None}


def spreadsheet(material: Material, progress: Progress) -> bytes:
    shown = [
        *columns.COLUMNS,
        *(Column((key,), 16, _CARD_HINT, CHOICES.get(key, ())) for key in CARD_KEYS),
    ]
    rows = list(_rows(material))
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Pairs")
    _lay_out(sheet, shown, len(rows))
    sheet.append([_heading(sheet, column) for column in shown])
    styles = {column.names[0]: _style(sheet, column) for column in shown}
    for number, values in enumerate(rows, start=2):
        progress("Writing the spreadsheet", number - 1, len(rows))
        sheet.row_dimensions[number].height = _height(values)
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
        own: Values = {"same facts": _ANSWERS[each.is_same], "similarity": each.similarity, "note": each.note}
        yield cases[each.low.case_id] | _side(each.low) | _side(each.high) | own
    paired = {entry for each in candidates for entry in (each.low, each.high)}
    for entry in material.entries.values():
        if entry not in paired or entry.note:
            yield cases[entry.case_id] | _side(entry) | {"note": entry.note}


def _side(entry: Entry) -> Values:
    side = "high" if entry.is_high else "low"
    return {
        side: entry.text,
        f"{side} blame": side,
        f"{side} score": entry.score,
        f"{side} article": entry.article,
    }


def _height(values: Values) -> int:
    """Not every program fits a row to its wrapped text on opening."""
    lines = max(
        len(str(values.get(column.names[0]) or "")) // (column.width - 4) + 1
        for column in (columns.LOW, columns.HIGH, columns.NOTE)
    )
    return min(lines * _LINE_POINTS + 4, _MAX_ROW_POINTS)


def _lay_out(sheet: Any, shown: list[Column], rows: int) -> None:
    sheet.freeze_panes = "B2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(shown))}{rows + 1}"
    sheet.row_dimensions[1].height = 2 * _LINE_POINTS + 4
    marked = {
        columns.SAME: ("yes", "C6EFCE"),
        columns.LOW_BLAME: ("high", "FFEB9C"),
        columns.HIGH_BLAME: ("low", "FFEB9C"),
    }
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
    """Made once for each column: styling cell by cell takes most of the time."""
    cell: Any = WriteOnlyCell(sheet)
    is_prose = column in (columns.LOW, columns.HIGH, columns.NOTE)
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
