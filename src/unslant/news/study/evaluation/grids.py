"""An evaluation as tables."""

from unslant.core.grids import Grid, figure
from unslant.news.scorer.dimensions import MAIN_DIMENSIONS
from unslant.news.study.evaluation.results import METRICS, Evaluation, Figures, SystemScores

NOT_MEASURED = "not measured"
INVENTION_NOTE = (
    "Invents: the guard finds a person, fact or opinion that is in neither the source nor the card. It also "
    "refuses some faithful paraphrases, so this runs high. Behind the guard it is 0 by construction."
)


def evaluation_grids(evaluation: Evaluation) -> list[Grid]:
    perception = Grid(
        "Perception and invention",
        (
            "System",
            "Outputs",
            "Changed",
            "Blame",
            "Cause",
            "Focus",
            "Blame gained (95%)",
            "Invents",
            "Refused",
        ),
        [_perception_cells(row) for row in evaluation.rows],
        [
            "Blame, cause and focus are predicted z-scores of readers' perception of the perpetrator.",
            f"{INVENTION_NOTE} Refused also counts a lost hedge, negation, quotation or fact.",
        ],
    )
    sides = {
        "source": [(row.system, row.to_source) for row in evaluation.rows if row is not evaluation.sources]
    }
    if evaluation.targets:
        sides["targets"] = [
            (row.system, row.to_targets) for row in evaluation.rows if row is not evaluation.targets
        ]
    content = [
        Grid(
            f"Content, against the {side}",
            ("System", *METRICS.values()),
            [(system, *content_cells(evaluation, figures)) for system, figures in rows],
            unmeasured_notes(evaluation) if side == [*sides][-1] else (),
        )
        for side, rows in sides.items()
    ]
    return [perception, *content]


def content_cells(evaluation: Evaluation, figures: Figures) -> list[str]:
    return [
        NOT_MEASURED if metric in evaluation.unmeasured else figure(figures[metric]) for metric in METRICS
    ]


def unmeasured_notes(evaluation: Evaluation) -> list[str]:
    return [
        f"{METRICS[metric]} is {NOT_MEASURED}: {reason}." for metric, reason in evaluation.unmeasured.items()
    ]


def _perception_cells(row: SystemScores) -> list[str]:
    gained = figure(row.blame_gained, "+.2f")
    if row.blame_gained_interval:
        gained += " ({:+.2f} to {:+.2f})".format(*row.blame_gained_interval)
    return [
        row.system,
        f"{row.outputs:,}" + (f" ({row.empty:,} empty)" if row.empty else ""),
        figure(row.changed, ".0%"),
        *(figure(row.perception[name], "+.3f") for name in MAIN_DIMENSIONS),
        gained,
        figure(row.invents, ".0%"),
        figure(row.refused, ".0%"),
    ]
