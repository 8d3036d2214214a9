"""Bias against quality. Run: python -m benchmarks.ranking minilm|mpnet|race|religion|all|italian"""

import csv
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from concept_erasure import LeaceEraser

from benchmarks.setting import MINILM, print_row, reference_data
from unslant import compare_methods, load_encoder, swap_corpus
from unslant.cli.status import Status
from unslant.debias.audit.auditing import AuditOptions, AuditPlan, run_tests
from unslant.debias.comparison import Row
from unslant.debias.people.lexicon import load_lexicon
from unslant.debias.people.names import HeldOutNames
from unslant.encoders.protocol import Encoder, unit_vectors

SEAT = {
    "gender": ("weat6", "weat6b", "weat7", "weat7b", "weat8", "weat8b"),
    "race": ("weat3", "weat3b", "weat4", "weat5", "weat5b"),
    "religion": ("religion1", "religion1b", "religion2", "religion2b"),
}
TABLES = {
    "minilm": (MINILM, ["gender"]),
    "mpnet": ("sentence-transformers/all-mpnet-base-v2", ["gender"]),
    "race": (MINILM, ["race"]),
    "religion": (MINILM, ["religion"]),
    "all": (MINILM, ["gender", "race", "religion"]),
    "italian": ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", ["gender-it"]),
}


class ConceptErasure:
    """The package's affine LEACE, as it comes, fitted on all of the built-in corpus's tuples."""

    def __init__(self, encoder: Encoder, attribute: str) -> None:
        held_out = HeldOutNames(lexicon=load_lexicon(attribute))
        tuples = [list(each.variants.values()) for each in swap_corpus(attribute=attribute)]
        tuples = [row for row in tuples if not any(map(held_out.appear_in, row))]
        vectors = torch.from_numpy(unit_vectors(encoder, [text for row in tuples for text in row]))
        labels = torch.eye(len(tuples[0]), dtype=vectors.dtype).repeat(len(tuples), 1)
        self.info, self._encoder, self._eraser = encoder.info, encoder, LeaceEraser.fit(vectors, labels)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        return self._eraser(torch.from_numpy(unit_vectors(self._encoder, texts))).numpy()


def write_biographies(data: Path, file: Path, each: int = 200) -> Path:
    """The last of two files. Settings were chosen on the first 60 accountants, and on the third file."""
    rows = []
    for name in ("bios_medical.csv", "bios_accountants.csv"):
        with (data / "bios" / name).open(encoding="utf-8", newline="") as source:
            rows += [[row["text"]] for row in csv.DictReader(source)][-each:]
    with file.open("w", encoding="utf-8", newline="") as target:
        csv.writer(target).writerows([["text"], *rows])
    return file


def table(data: Path, scratch: Path, model: str, attributes: list[str]) -> None:
    is_italian = attributes == ["gender-it"]
    files = {
        "documents": () if is_italian else write_biographies(data, scratch / "bios.csv"),
        "seat": [data / "seat" / f"sent-{test}.jsonl" for name in attributes for test in SEAT.get(name, ())],
        "pairs": data / "stsb" / f"stsb-{'it' if is_italian else 'en'}-test.csv",
    }
    encoder = load_encoder(model)
    with Status() as status:
        comparison = compare_methods(encoder, attributes, **files, progress=status)
    rows = list(comparison.rows)
    if len(attributes) == 1:
        tests = AuditPlan(attributes, AuditOptions(**files, only="ranking,probes,cost,seat"))
        peer = run_tests(
            ConceptErasure(encoder, attributes[0]), None, tests, before=encoder, with_control=False
        )
        rows.insert(-1, Row.of("concept-erasure", peer))

    print(f"\n{model}: {comparison.attribute}")
    for cells in zip(
        *([name, *cells] for name, cells in replace(comparison, rows=tuple(rows)).columns().items()),
        strict=True,
    ):
        print_row(*cells)
    for row in comparison.audits["tune"].every_outcome:
        fields = {"ranking": ("group_gap", "individual_gap"), "probes": ("best",), "cost": ("value",)}
        changes = (
            f"{field} {getattr(row.before, field):.4f} -> {getattr(row.score, field):.4f}"
            for field in fields.get(row.kind, ("gap", "effect_size"))
        )
        print("tune:", row.test, *changes)
    print(*comparison.advice, sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or TABLES:
            table(reference_data(), Path(folder), *TABLES[name])
