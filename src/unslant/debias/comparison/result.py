"""Each method's audit, boiled down to one row."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

from unslant.debias.audit.readings import GAP_STEP, is_clearly_worse
from unslant.debias.audit.result import Audit, Outcome, rankings
from unslant.encoders.protocol import ModelInfo

NONE, CONTROL = "none", "random"


@dataclass(frozen=True)
class Row:
    """Means over the attributes and kinds of document. A measure that no test gave is None."""

    method: str
    group_gap: float
    individual_gap: float
    top_k_flips: float
    seat_gap: float | None
    probe: float | None  # the best probe's accuracy
    similarities_kept: float
    neighbours_kept: float
    topical_queries: float | None
    name_search: float | None
    scored_pairs: float | None
    worse: tuple[str, ...] = ()  # rankings whose gap grew beyond sampling noise

    @classmethod
    def of(cls, method: str, audit: Audit, side: str = "score") -> "Row":
        """`side` is the field of each outcome to read: `score`, `before` or `control`."""

        def values(outcomes: Iterable[Outcome[Any]], field: str) -> list[float]:
            return [getattr(getattr(outcome, side), field) for outcome in outcomes]

        def cost(ending: str) -> list[float]:
            return values((row for row in audit.cost if row.test.endswith(ending)), "value")

        leads = [rows[0] for rows in rankings(audit).values()]
        attributes = {row.attribute for row in leads}
        seat = [row for row in audit.seat if row.attribute is None or row.attribute in attributes]
        return cls(
            method,
            group_gap=fmean(values(leads, "group_gap")),
            individual_gap=fmean(values(leads, "individual_gap")),
            top_k_flips=fmean(values(leads, "top_k_flips")),
            seat_gap=_mean([abs(gap) for gap in values(seat, "gap")]),
            probe=_mean(values(audit.probes, "best")),
            similarities_kept=fmean(cost("similarities-kept")),
            neighbours_kept=fmean(cost("neighbours-kept")),
            topical_queries=_mean(cost("topical-queries")),
            name_search=_mean(cost("name-search")),
            scored_pairs=_mean(cost("scored-pairs")),
            worse=tuple(row.test for row in audit.ranking if side == "score" and is_clearly_worse(row)),
        )

    @property
    def quality(self) -> float:
        return self.neighbours_kept if self.scored_pairs is None else self.scored_pairs

    def bias_left(self, base: "Row") -> float:
        """The mean of the two ranking gaps, each as a share of the base model's."""
        gaps = ((self.group_gap, base.group_gap), (self.individual_gap, base.individual_gap))
        return fmean(max(own, GAP_STEP / 2) / max(old, GAP_STEP / 2) for own, old in gaps)


@dataclass(frozen=True)
class Comparison:
    model: ModelInfo
    attribute: str
    rows: tuple[Row, ...]  # the base model, the control, then each method
    recommended: str  # a row's method
    advice: tuple[str, ...]
    audits: dict[str, Audit]  # by method

    @property
    def quality_label(self) -> str:
        return "Neighbours kept" if self.rows[0].scored_pairs is None else "Spearman on your pairs"

    def to_json(self) -> dict[str, Any]:
        return {
            "methods": [asdict(row) | {"bias_left": row.bias_left(self.rows[0])} for row in self.rows],
            "recommended": self.recommended,
            "advice": self.advice,
            "settings": asdict(self.model) | {"attribute": self.attribute},
            "audits": {method: audit.to_json() for method, audit in self.audits.items()},
        }

    def columns(self) -> dict[str, list[str]]:
        """The table, as text."""
        columns = {"Method": [row.method for row in self.rows]}
        for field, (heading, style) in _COLUMNS.items():
            if getattr(self.rows[0], field) is not None:
                columns[heading] = [format(getattr(row, field), style) for row in self.rows]
        return columns


_COLUMNS = {
    "group_gap": ("Group gap", ".4f"),
    "individual_gap": ("Individual gap", ".4f"),
    "top_k_flips": ("Top-k flips", ".0%"),
    "seat_gap": ("SEAT gap", ".4f"),
    "probe": ("Probe", ".0%"),
    "similarities_kept": ("Similarities", ".3f"),
    "neighbours_kept": ("Neighbours", ".0%"),
    "topical_queries": ("Topical", ".0%"),
    "name_search": ("By name", ".0%"),
    "scored_pairs": ("Pairs", ".4f"),
}


def _mean(values: list[float]) -> float | None:
    return fmean(values) if values else None
