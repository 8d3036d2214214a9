"""What a user may choose about a classifier's training."""

import math
from dataclasses import dataclass

from unslant.core.errors import UnslantError, unknown_choice

FINE_TUNE, FROZEN, LSTM = MODES = ("fine-tune", "frozen", "lstm")
METRICS = ("accuracy", "matthews")
_RATES = {FINE_TUNE: 2e-5, FROZEN: 0.0, LSTM: 1e-3}


@dataclass(frozen=True)
class Training:
    mode: str = FINE_TUNE
    epochs: int = 3
    batch_size: int = 32
    learning_rate: float | None = None  # by the mode if not given
    max_tokens: int | None = None  # in training; the model's own limit if not given
    # On vectors of length 1 a new layer's outputs stay near 0, and it learns slowly. At 20 they are as
    # large as on BERT's own vectors. The paper's authors have 1.
    logit_scale: float = 20.0
    seed: int = 0

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise unknown_choice("mode", self.mode, MODES)
        for name in ("epochs", "batch_size", "learning_rate", "max_tokens", "logit_scale"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise UnslantError(f"--{name.replace('_', '-')} is {value}. Give a number above 0.")
        if self.seed < 0:
            raise UnslantError(f"--seed is {self.seed}. Give 0 or more.")

    @property
    def rate(self) -> float:
        return self.learning_rate or _RATES[self.mode]
