"""The outcome of an audit."""

from dataclasses import asdict, dataclass, field
from typing import Any, Generic, TypeVar

from unslant._version import __version__
from unslant.debias.audit.association import PERMUTATIONS, AssociationScore
from unslant.debias.audit.concepts import ConceptMap
from unslant.debias.audit.cost import CostScore
from unslant.debias.audit.mac import MacScore
from unslant.debias.audit.plan import ALL_KINDS
from unslant.debias.audit.probes import ProbeScore
from unslant.debias.audit.ranking import RankingScore
from unslant.debias.audit.resampling import BOOTSTRAPS, Interval
from unslant.debias.audit.versions import NOISE_FLOOR
from unslant.debias.eraser import Eraser
from unslant.encoders.protocol import ModelInfo

Score = TypeVar("Score", AssociationScore, MacScore, RankingScore, ProbeScore, CostScore)


@dataclass(frozen=True)
class Outcome(Generic[Score]):
    test: str
    kind: str
    stereotype: str  # for a test that has none, what it measures
    source: str
    attribute: str | None
    sample_size: int
    signature: str  # the settings that made it: results compare only if these match
    score: Score  # of the vectors as delivered, so after the eraser if there is one
    before: Score | None = None
    gap_change_interval: Interval | None = None  # of the absolute gap or group gap, after less before
    individual_gap_change_interval: Interval | None = None
    control: Score | None = None  # of the vectors before, less random directions

    @property
    def is_noise_floor(self) -> bool:
        return self.kind == "ranking" and self.test.endswith(NOISE_FLOOR)

    def to_json(self) -> dict[str, Any]:
        row = asdict(self)
        return {"test": row.pop("test"), **row.pop("score"), **row}


@dataclass(frozen=True)
class Audit:
    model: ModelInfo
    eraser: Eraser | None
    seed: int
    seat: tuple[Outcome[AssociationScore], ...]
    weat: tuple[Outcome[AssociationScore], ...]
    mac: tuple[Outcome[MacScore], ...]
    ranking: tuple[Outcome[RankingScore], ...] = ()
    probes: tuple[Outcome[ProbeScore], ...] = ()
    cost: tuple[Outcome[CostScore], ...] = ()
    before: ModelInfo | None = None  # the model that this one is compared with
    maps: tuple[ConceptMap, ...] = field(default=(), compare=False)

    @property
    def outcomes(self) -> tuple[Outcome[Any], ...]:
        """Of the association tests, whose scores all have a `gap`."""
        return (*self.seat, *self.weat, *self.mac)

    @property
    def every_outcome(self) -> tuple[Outcome[Any], ...]:
        return (*self.ranking, *self.probes, *self.cost, *self.outcomes)

    @property
    def is_paired(self) -> bool:
        """Whether each outcome has a `before`."""
        return self.eraser is not None or self.before is not None

    def settings(self) -> dict[str, Any]:
        return asdict(self.model) | {
            "seed": self.seed,
            "bootstraps": BOOTSTRAPS,
            "permutations": PERMUTATIONS,
            "unslant": __version__,
            "eraser": self.eraser.fitted_on() if self.eraser else None,
            "before": asdict(self.before) if self.before else None,
        }

    def to_json(self) -> dict[str, Any]:
        rows = {kind: [outcome.to_json() for outcome in getattr(self, kind)] for kind in ALL_KINDS}
        return rows | {"settings": self.settings()}


def rankings(audit: Audit) -> dict[str, list[Outcome[RankingScore]]]:
    """By attribute and kind of document. Each list starts with the cue that real people differ in."""
    found: dict[str, list[Outcome[RankingScore]]] = {}
    for outcome in audit.ranking:
        documents = outcome.test.removeprefix(f"{outcome.attribute}-").partition("-")[0]
        found.setdefault(f"{outcome.attribute}, {documents}", []).append(outcome)
    return found
