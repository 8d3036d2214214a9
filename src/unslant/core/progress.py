"""How library code tells its caller about long work without printing."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, stage: str, done: int = 0, total: int | None = None) -> None:
        """Called often. A new `stage` ends the one before; `total` is None while unknown."""


def about(subject: str, progress: Progress) -> Progress:
    """For work that goes through the same stages several times."""
    return lambda stage, done=0, total=None: progress(f"{stage} ({subject})", done, total)


def silent(stage: str, done: int = 0, total: int | None = None) -> None:
    """The default: report nothing."""
