"""What decides a training run and what it reports, without the cost of importing torch."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

from unslant.core.errors import UnslantError, unknown_choice

BASE_MODEL = "facebook/mbart-large-50"
AUTHORS_MODEL = "laihuiyuan/RPT"
VARIANTS = ("base", "src-meta", "meta-src")
PRECISIONS = ("fp32", "bf16", "fp16")
BEAMS = 5
TOKEN_LIMIT = 150
CHECKPOINT_STEPS = 200

_LAST_RATE = 1e-7


@dataclass(frozen=True)
class Settings:
    """What decides a run. The paper gives the rate, the warm-up and the token limit; the rest is ours."""

    variant: str = "base"
    steps: int = 2000  # each updates both models
    denoising_steps: int | None = None  # the first of `steps`; a tenth of them by default
    batch_size: int = 16  # sentences of each style, over all processes together
    learning_rate: float = 1e-4
    warmup_steps: int = 100
    decay_power: float = 1.0
    token_limit: int = TOKEN_LIMIT
    seed: int = 0

    def __post_init__(self) -> None:
        if self.variant not in VARIANTS:
            raise unknown_choice("variant", self.variant, VARIANTS)
        if self.denoising_steps is None:
            object.__setattr__(self, "denoising_steps", self.steps // 10)
        least = {"steps": 1, "denoising_steps": 0, "batch_size": 1, "warmup_steps": 0, "token_limit": 8}
        for name, value in (least | {"seed": 0}).items():
            check_at_least(name, getattr(self, name), value)
        for name in ("learning_rate", "decay_power"):
            if not 0 < getattr(self, name) < math.inf:
                raise UnslantError(f"`{name}=` is {getattr(self, name)}. Give a number above 0.")
        if self.denoises_at(self.steps):
            raise UnslantError(
                f"`denoising_steps=` is {self.denoising_steps}, of {self.steps} steps in all. "
                "Lower it, or raise `steps=`."
            )

    def denoises_at(self, step: int) -> bool:
        return step < (self.denoising_steps or 0)

    def damaged_at(self, step: int) -> int:
        """Count the sentences of a batch that are mended rather than back-translated.

        After the denoising steps it is half, fading to none. Left to themselves too early, the two models
        can agree to drop a detail, and then neither ever sees it in its input again.
        """
        if self.denoises_at(step):
            return self.batch_size
        if not self.denoising_steps:
            return 0
        return round(self.batch_size / 2 * (self.steps - step) / (self.steps - self.denoising_steps))

    def rate_at(self, step: int) -> float:
        """Give the learning rate: a linear rise, then polynomial decay. Steps count from 0."""
        if step < self.warmup_steps:
            return self.learning_rate * (step + 1) / self.warmup_steps
        last = min(_LAST_RATE, self.learning_rate)
        left = (self.steps - step) / (self.steps - self.warmup_steps)
        return last + (self.learning_rate - last) * math.pow(left, self.decay_power)


def check_at_least(name: str, value: int, least: int) -> None:
    if value < least:
        raise UnslantError(f"`{name}=` is {value}. Give {least} or more.")


@dataclass(frozen=True)
class HeldOut:
    """Figures on unseen cases. Read them together: models that only copy have the best round trip."""

    round_trip_loss: float  # per token, of a sentence given the other model's version of it
    changed: float  # the share of low-blame sentences that come out different
    words_kept: float  # the share of a low-blame sentence's words that its rewrite holds


@dataclass(frozen=True)
class TrainedRewriter:
    folder: Path
    settings: Settings
    low_sentences: int
    high_sentences: int
    too_long: int  # left out of training
    held_out_sentences: int
    held_out_cases: tuple[str, ...]
    before: HeldOut | None  # None where no low-blame sentence is held out
    after: HeldOut | None
    resumed_at: int  # 0 for a run that was not interrupted
    processes: int


def is_main_process() -> bool:
    """Tell from what the launcher sets, so that it is known before Accelerate is imported."""
    names = ("RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK")
    return next((os.environ[name] for name in names if name in os.environ), "0") == "0"
