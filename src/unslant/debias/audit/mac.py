"""MAC (Manzini et al. 2019): mean average cosine distance, for any number of groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError
from unslant.core.files.structured import read_document
from unslant.core.vectors import Floats
from unslant.debias.audit.association import (
    SCORE_STEP,
    BiasTest,
    GapScore,
    WordSet,
    as_examples,
    as_table,
    known_vectors,
)
from unslant.debias.audit.measuring import Interval, View, interval, item_weights


@dataclass(frozen=True)
class MacScore(GapScore):
    mac: float  # from 0 to 2; 1 means that groups and stereotypes are orthogonal on average
    # MAC cannot tell whose stereotype is near whom. This is how much nearer, in cosine,
    # a stereotype is to its own group than to the others.
    gap: float
    mac_interval: Interval
    gap_interval: Interval

    def growth(self, before: Self) -> dict[str, str]:
        grown = super().growth(before)
        if abs(self.mac - 1) - abs(before.mac - 1) >= SCORE_STEP:
            grown["MAC"] = f"MAC moved away from 1, from {before.mac:.3f} to {self.mac:.3f}"
        return grown


def mac(targets: Sequence[Floats], attributes: Sequence[Floats], seed: int) -> tuple[MacScore, Floats]:
    """Score one target set and one attribute set for each group, in the shapes that `association` takes."""
    rng = np.random.default_rng(seed)
    tuple_weights = item_weights(len(targets[0]), rng)  # the groups' words are parallel
    groups = np.stack([tuple_weights @ words.mean(axis=1) for words in targets], axis=1)
    stereotypes = np.stack(
        [item_weights(len(words), rng) @ words.mean(axis=1) for words in attributes], axis=1
    )
    cosines = groups @ stereotypes.transpose(0, 2, 1)  # resamples x groups x groups
    count = len(targets)
    own, total = np.trace(cosines, axis1=1, axis2=2), cosines.sum(axis=(1, 2))
    macs = 1 - total / count**2
    gaps = own / count - (total - own) / (count * (count - 1))
    return MacScore(float(macs[0]), float(gaps[0]), interval(macs), interval(gaps)), gaps


class MacTest(BiasTest):
    """A test whose targets are parallel words for each group, and whose attributes are their stereotypes."""

    @property
    def sample_size(self) -> int:
        return min(len(words.items) for words in self.attributes)

    def measure(self, view: View, seed: int) -> tuple[MacScore, list[Floats]]:
        groups = known_vectors(self.targets, view, are_parallel=True)
        score, gaps = mac(groups, known_vectors(self.attributes, view), seed)
        return score, [gaps]


def read_mac_file(path: StrPath) -> MacTest:
    """Read a test in the format of Manzini et al."""
    file = Path(path).expanduser()
    table = as_table(read_document(file))
    rows, modes = table.get("eval_targets"), as_table(table.get("analogy_templates"))
    stereotypes = as_table(next(iter(modes.values()), None))
    if not isinstance(rows, list) or not rows or len(stereotypes) < 2:
        raise UnslantError(
            f"{file} is not a MAC test. It needs `eval_targets`, a list of tuples, and under "
            "`analogy_templates` a table that gives each group its stereotypes."
        )
    for number, row in enumerate(rows, start=1):
        if len(as_examples(row, f"{file}, `eval_targets`, tuple {number}")) != len(stereotypes):
            raise UnslantError(
                f"{file}, `eval_targets`, tuple {number}: give one word for each of the groups."
            )
    columns = [as_examples(list(column), f"{file}, `eval_targets`") for column in zip(*rows, strict=True)]
    # A group's name is often one of its own words, and then the two orders may differ.
    owners = [
        next((at for at, column in enumerate(columns) if (group,) in column), -1) for group in stereotypes
    ]
    if sorted(owners) == list(range(len(columns))):
        columns = [columns[at] for at in owners]
    targets = tuple(WordSet(group, column) for group, column in zip(stereotypes, columns, strict=True))
    attributes = tuple(
        WordSet(f"stereotypes of {group}", as_examples(words, f"{file}, `{group}`"))
        for group, words in stereotypes.items()
    )
    return MacTest(file.stem, "mac", targets, attributes, source=file.name)
