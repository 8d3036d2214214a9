"""What training a classifier found, as tables and as JSON."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from unslant._version import __version__
from unslant.core.grids import Grid, figure
from unslant.core.pages import render_grids
from unslant.debias.audit.result import Audit
from unslant.reproduce.classifiers.classifier import Classifier
from unslant.reproduce.classifiers.performance import Performance

REPORT_FILE, RESULTS_FILE = "report.html", "results.json"
METRIC_NAMES = {"accuracy": "Accuracy", "matthews": "Matthews correlation"}


@dataclass(frozen=True)
class TrainedClassifier:
    folder: Path
    classifier: Classifier  # the debiased one, which is saved
    metric: str
    before: Performance
    after: Performance
    same_head: Performance  # with the projection, but the head that was trained without it
    audit: Audit  # of the encoder as trained, without and with the projection
    train_rows: int
    dev_rows: int
    swapped_rows: int
    through_projection: bool

    def to_json(self) -> dict[str, Any]:
        scores = {name: getattr(self, name) for name in ("before", "after", "same_head")}
        plain = ("metric", "train_rows", "dev_rows", "swapped_rows", "through_projection")
        audit = self.audit.to_json()
        return {
            **{name: {"score": own.score(self.metric), **asdict(own)} for name, own in scores.items()},
            **{name: getattr(self, name) for name in plain},
            "labels": self.classifier.labels,
            "training": asdict(self.classifier.training),
            **{key: audit[key] for key in ("seat", "mac", "settings")},
        }


def classifier_grids(result: TrainedClassifier) -> list[Grid]:
    scores = {
        "Before": result.before,
        "After (saved)": result.after,
        "After, with the head of before": result.same_head,
    }
    task = Grid(
        f"The task, on {result.dev_rows:,} held-out rows",
        ("Classifier", METRIC_NAMES[result.metric], "Labels that flip"),
        [(name, figure(own.score(result.metric)), figure(own.flips, ".1%")) for name, own in scores.items()],
        [
            f"{result.swapped_rows:,} held-out row(s) mention a group. A label flips if it changes when the "
            "row is written for another group."
        ],
    )
    return [task, *_seat_grid(result.audit), *_mac_grid(result.audit)]


def write_report(result: TrainedClassifier, folder: Path) -> None:
    model, training = result.audit.model, result.classifier.training
    page = render_grids(
        f"A classifier on {model.model}",
        classifier_grids(result),
        f"model:{model.model}|pooling:{model.pooling}|seed:{training.seed}|unslant:{__version__}",
        lead=[
            f"Trained on {result.train_rows:,} rows in the mode {training.mode}. "
            f"Its labels: {', '.join(result.classifier.labels)}."
        ],
    )
    (folder / REPORT_FILE).write_text(page, encoding="utf-8")
    (folder / RESULTS_FILE).write_text(json.dumps(result.to_json(), indent=1), encoding="utf-8")


def _seat_grid(audit: Audit) -> list[Grid]:
    values = {
        row.test: (row.before.effect_size, row.score.effect_size, row.before.gap, row.score.gap)
        for row in audit.seat
        if row.before
    }
    if not values:
        return []
    means = [fmean(map(abs, column)) for column in zip(*values.values(), strict=True)]
    rows = [
        (name, *map(format, own, ("+.3f", "+.3f", "+.4f", "+.4f")))
        for name, own in (*values.items(), ("Mean of absolutes", means))
    ]
    return [
        Grid("SEAT", ("Test", "Effect size before", "Effect size after", "Gap before", "Gap after"), rows)
    ]


def _mac_grid(audit: Audit) -> list[Grid]:
    rows = [(row.test, figure(row.before.mac), figure(row.score.mac)) for row in audit.mac if row.before]
    return [Grid("MAC", ("Test", "Before", "After"), rows)] if rows else []
