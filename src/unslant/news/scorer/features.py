"""What is read from each sentence before any trained weight touches it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from unslant.core.vectors import Floats


@dataclass(frozen=True)
class Features:
    cues: Floats  # a row per sentence
    tokens: list[Floats]  # an array per sentence, with the encoder's vector of each token

    def __getitem__(self, chosen: NDArray[np.bool_]) -> Self:
        return type(self)(self.cues[chosen], [self.tokens[row] for row in np.flatnonzero(chosen)])

    @cached_property
    def vectors(self) -> Floats:
        return np.array([pooled(tokens) for tokens in self.tokens])


def pooled(tokens: Floats) -> Floats:
    """The mean gives the topic; the maximum keeps one telling word of a long sentence."""
    wide = tokens.astype(np.float32)
    return np.concatenate([wide.mean(axis=0), wide.max(axis=0)])
