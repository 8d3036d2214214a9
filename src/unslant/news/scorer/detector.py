"""A small network that finds blame, and the cues, in the encoder's tokens: also where no pattern matches."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unslant.core.vectors import Floats


@dataclass(frozen=True)
class Detector:
    """Each filter responds to the token that suits it best. The outputs are linear in the responses."""

    filters: Floats  # width x filters
    outputs: Floats  # filters x (1 + cues)
    offsets: Floats

    def log_odds(self, sentences: Sequence[Floats]) -> Floats:
        """A row per sentence: of a high silver label, then of each cue."""
        responses = np.array([(tokens.astype(np.float32) @ self.filters).max(axis=0) for tokens in sentences])
        odds: Floats = responses.astype(np.float64) @ self.outputs + self.offsets
        return odds
