"""A run's state at its last held-out check, from which it goes on after an interruption."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from unslant.core.atomic import StrPath
from unslant.core.resuming import hidden_beside, read_checkpoint
from unslant.core.savefile import Arrays, SaveFormat

_FORMAT = SaveFormat("tuning", version=2, remedy="Tuning starts again.")


@dataclass
class Stage:
    run: str  # a hash of all that decides the result: model, texts, options and seed
    last_step: int  # brought forward once the held-out loss has levelled off
    step: int = 0
    held_out_losses: list[float] = field(default_factory=list)
    recipe: int = 1  # how the texts to tune on were written


def checkpoint_for(out: StrPath) -> Path:
    return hidden_beside(out, "tuning")


def save_checkpoint(file: Path, stage: Stage, state: Arrays) -> None:
    _FORMAT.write(file, state, asdict(stage), force=True)


def load_checkpoint(
    file: Path, run: str, is_older: Callable[[Stage, Arrays], bool] | None = None
) -> tuple[Stage, Arrays] | None:
    """None if there is none to go on from."""
    saved = read_checkpoint(
        _FORMAT, file, run, lambda state, record: bool(is_older and is_older(Stage(**record), state))
    )
    return saved and (Stage(**saved[1]), saved[0])
