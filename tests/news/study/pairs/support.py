"""Model-written cases, a scorer and an encoder with known answers, and a person at the spreadsheet."""

import csv

from openpyxl import load_workbook

from tests.support import BagOfWords
from unslant import Case, make_pairs

KITCHEN = (
    "Ilde è morta ieri sera nella cucina di via Roma.",
    "Il marito ha ucciso Ilde ieri sera nella cucina di via Roma.",
)
TRIAL = (
    "Per l'omicidio il processo d'appello si aprirà a maggio.",
    "Ha ucciso, e il processo d'appello si aprirà a maggio.",
)
GARAGE = (
    "Tosca è stata trovata morta in un garage a Rivalta.",
    "Nino ha ucciso Tosca in un garage a Rivalta.",
)
ALONE = "Dramma all'alba sul lungomare."
CARD = Case(victim="Ilde Ferri", relationship="marito", status="accused", year="2021", minors="Tea, Ugo")
TABLE = [
    ["sentence", "case", "article", "victim", "relationship", "status", "year", "minors"],
    [KITCHEN[0], "Ferri", "eco", "Ilde Ferri", "marito", "accused", "2021", "Tea, Ugo"],
    *([text, "Ferri", "gazzetta", *[""] * 5] for text in (KITCHEN[1], *TRIAL)),
    *([text, "007", *[""] * 6] for text in GARAGE),
    [ALONE, "Lido", *[""] * 6],
]
PAIRS = {KITCHEN, TRIAL, GARAGE}


class Blames:
    """High where someone "ha ucciso", and barely low for a "dramma"."""

    dimensions, signature = ("blame_perpetrator",), "blames"

    def score(self, texts, progress=None):
        scores = (
            1.0 if "ha ucciso" in text.lower() else -0.1 if "Dramma" in text else -1.0 for text in texts
        )
        return [{"blame_perpetrator": score} for score in scores]


def never():
    raise AssertionError("the scorer was loaded")


def pairs_of(data, out, **settings):
    return make_pairs(data, out, **{"scorer": Blames(), "embedder": BagOfWords(width=512)} | settings)


def texts(result):
    return {(pair.low, pair.high) for pair in result.pairs}


def sentences(result):
    return {each.text: each for each in result.train.sentences + result.test.sentences}


def write_csv(file, rows, encoding="utf-8"):
    with file.open("w", encoding=encoding, newline="") as handle:
        csv.writer(handle, delimiter=";").writerows(rows)
    return file


def save_as_italian_csv(workbook, file, encoding="cp1252"):
    rows = load_workbook(workbook).active.iter_rows(values_only=True)
    cells = (
        [str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row] for row in rows
    )
    return write_csv(file, cells, encoding)


def correct(workbook, pair, **changes):
    """In the row of that low and high sentence, or else in a new one."""
    book = load_workbook(workbook)
    sheet = book.active
    at = {cell.value.replace(" ", "_"): cell.column for cell in sheet[1]}
    rows = {(row[1].value, row[2].value): row[0].row for row in sheet.iter_rows()}
    row = rows.get(pair, sheet.max_row + 1)
    for column, value in ({"low": pair[0], "high": pair[1]} | changes).items():
        sheet.cell(row, at[column]).value = value
    book.save(workbook)
    return workbook
