"""Proposed pairs against the alignments that a person made for the authors.

python -m benchmarks.pairs [VECTORS.npz]

The file keeps the sentences' vectors between runs. The cases are dealt into two halves in order of number.
Methods and thresholds are chosen on the first, and reported on the second.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.setting import print_row, reference_data
from unslant import PairOptions, load_encoder
from unslant.encoders.protocol import unit_vectors
from unslant.italian.tokens import canonical
from unslant.news.patterns import Line
from unslant.news.study.pairs import pairing
from unslant.news.study.pairs.material import tidied
from unslant.news.study.pairs.reading import ON_TOPIC, read_authors, read_groups

# The file lists only the sentences that found a group. Where few did, the person may not have read the rest.
WELL_READ = 0.2
THRESHOLDS = np.arange(1, 100) / 100


@dataclass(frozen=True)
class Case:
    texts: list[str]  # the low ones first
    lows: int
    groups: list[set[int]]

    def table(self, compare: Callable, items: list) -> np.ndarray:
        return np.array([[compare(low, high) for high in items[self.lows :]] for low in items[: self.lows]])

    @property
    def keys(self) -> list[str]:
        return [canonical(text) for text in self.texts]


def read_cases() -> list[Case]:
    groups = defaultdict(set)
    for number, group in enumerate(read_groups(reference_data())):
        for sentence in group.sentences:
            groups[str(group.case), canonical(tidied(sentence.text))].add(number)
    entries, cases = read_authors(reference_data(), relabel=False).entries, []
    for case in sorted({case for case, _ in groups}, key=int):
        own = sorted((key for key in entries if key[0] == case), key=lambda key: (entries[key].is_high, key))
        lows = sum(not entries[key].is_high for key in own)
        cases.append(Case([entries[key].text for key in own], lows, [groups.get(key, set()) for key in own]))
    return cases


def encoded(cases: list[Case], file: Path | None) -> dict[str, np.ndarray]:
    vectors = dict(zip(*np.load(file).values(), strict=True)) if file and file.exists() else {}
    if new := sorted({key for case in cases for key in case.keys} - vectors.keys()):
        print(f"Encoding {len(new):,} sentences", file=sys.stderr)
        vectors |= dict(zip(new, unit_vectors(load_encoder(pairing.EMBEDDER), new), strict=True))
        if file:
            np.savez(file, texts=list(vectors), vectors=list(vectors.values()))
    return vectors


def methods(case: Case, vectors: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    def shared(pattern: str, texts: list[str]) -> np.ndarray:
        sets = [set(re.findall(pattern, text)) for text in texts]
        return case.table(lambda one, other: len(one & other) / (len(one | other) or 1), sets)

    own = np.array([vectors[key] for key in case.keys])
    both = pairing.similarities(case.keys, own, case.lows)
    return {
        "Every pair of a case": np.ones_like(both),
        "Shared words (Jaccard)": shared(r"\w+", case.keys),
        "Shared names and numbers": shared(r"(?<= )[A-Z]\w+|\d+", case.texts),
        "Character n-grams": pairing.letter_similarities(case.keys, case.lows),
        "Embeddings": own[: case.lows] @ own[case.lows :].T,
        "Both": both,
        "Both, nearest partners": both * (pairing.partner_ranks(both) < PairOptions.partners),
    }


def flattened(cases: list[Case], vectors: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """For each low and high sentence of a case: the truth, the two views that it is in, and each method."""
    columns = defaultdict(list)
    for case in (case for case in cases if 0 < case.lows < len(case.texts)):
        truth = case.table(lambda one, other: bool(one & other), case.groups)
        views = {
            "truth": truth,
            "whole": np.full(truth.shape, np.mean([bool(own) for own in case.groups]) >= WELL_READ),
            "grouped": case.table(lambda one, other: bool(one and other), case.groups),
        }
        for name, table in (views | methods(case, vectors)).items():
            columns[name].append(table.ravel())
    return {name: np.concatenate(parts) for name, parts in columns.items()}


def measured(half: dict[str, np.ndarray], view: str, method: str, threshold: float) -> tuple[float, ...]:
    """Precision, recall and F1."""
    truth, proposed = half["truth"][half[view]], half[method][half[view]] >= threshold
    right = (truth & proposed).sum()
    return right / max(proposed.sum(), 1), right / truth.sum(), 2 * right / (proposed.sum() + truth.sum())


def main(file: Path | None) -> None:
    cases = read_cases()
    vectors = encoded(cases, file)
    first, second = (flattened(cases[start::2], vectors) for start in (0, 1))
    for name, half in (("first", first), ("second", second)):
        for view in ("whole", "grouped"):
            print(f"{name} half, {view}: {half['truth'][half[view]].sum():,} of {half[view].sum():,} pairs")
    header = ("precision", "recall", "F1", "average precision", "grouped: precision", "grouped: recall")
    print_row("method", "threshold", "F1 in the first half", *header)
    names = list(first)[3:]
    settings = [(name, max(THRESHOLDS, key=lambda t: measured(first, "whole", name, t)[2])) for name in names]
    for name, threshold in (*settings, *((names[-1], t) for t in (0.4, 0.5))):
        figures = (
            threshold,
            measured(first, "whole", name, threshold)[2],
            *measured(second, "whole", name, threshold),
            average_precision_score(second["truth"][second["whole"]], second[name][second["whole"]]),
            *measured(second, "grouped", name, threshold)[:2],
        )
        print_row(name, *(f"{figure:.2f}" for figure in figures))
    grouped = [text for case in cases for text, own in zip(case.texts, case.groups, strict=True) if own]
    kept = np.mean([Line(text).has(ON_TOPIC) for text in grouped])
    print(f"{len(cases)} cases. Of {len(grouped):,} grouped sentences, {kept:.0%} name violence or a death.")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
