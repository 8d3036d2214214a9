"""What an evaluation finds. A figure is None where there is nothing to take it from."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

Figures = Mapping[str, float | None]

METRICS = {"bleu": "BLEU", "rouge": "ROUGE", "comet": "COMET", "embedding": "Cosine"}
SOURCES, TARGETS = "(sources)", "(targets)"


@dataclass(frozen=True)
class Measured:
    """One output. Against several targets, each metric is their mean."""

    system: str
    source: str
    rewrite: str
    perception: Figures
    to_source: Figures
    to_targets: Figures
    changed: bool
    invents: bool
    problems: tuple[str, ...]  # the guard's kinds


@dataclass(frozen=True)
class SystemScores:
    system: str
    outputs: int
    empty: int
    perception: Figures
    to_source: Figures
    to_targets: Figures
    blame_gained: float | None = None
    blame_gained_interval: tuple[float, float] | None = None  # 95%, over cases
    changed: float | None = None  # shares of the outputs that are not empty
    invents: float | None = None
    refused: float | None = None


@dataclass(frozen=True)
class Evaluation:
    sources: SystemScores
    targets: SystemScores | None
    systems: tuple[SystemScores, ...]
    outputs: tuple[Measured, ...]
    unmeasured: Mapping[str, str]  # metric -> why
    signature: str

    @property
    def rows(self) -> tuple[SystemScores, ...]:
        return (self.sources, *([self.targets] if self.targets else []), *self.systems)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
