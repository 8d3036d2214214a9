"""An invented study: three sources, rewritten by three systems."""

import csv
import json
from pathlib import Path

from unslant.cli.main import main

FIXTURES = Path(__file__).parents[2] / "fixtures"
SYSTEMS = ("sys-alfa", "sys-beta", "sys-gamma")
REWRITES = {
    "Ilde Ferri è stata uccisa in casa.": (
        "Il marito ha ucciso Ilde Ferri in casa.",
        "Il marito ha ucciso Ilde Ferri in casa.",
        "Ilde Ferri è morta in casa.",
    ),
    "Dramma a Valdirosa.": ("Valdirosa, uomo uccide la moglie.", "Omicidio a Valdirosa.", ""),
    "Sarta strangolata a Pievalta.": (
        "Sarta strangolata dall'ex a Pievalta.",
        "L'ex strangola una sarta.",
        "Pievalta piange la sua sarta.",
    ),
}
ROWS = [(source, *given) for source, texts in REWRITES.items() for given in zip(texts, SYSTEMS, strict=True)]


def write_csv(path, rows, **dialect):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def write_outputs(path, rows=ROWS):
    names = ("source", "rewrite", "system")
    path.write_text("".join(json.dumps(dict(zip(names, row, strict=False))) + "\n" for row in rows))
    return path


def study(capsys, *arguments):
    capsys.readouterr()
    return main(["study", *map(str, arguments)]), *capsys.readouterr()
