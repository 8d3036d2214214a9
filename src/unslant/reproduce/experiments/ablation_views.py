"""An ablation as tables and plots."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from unslant.core.drawing import drawing, shortened
from unslant.core.grids import Grid, figure
from unslant.reproduce.experiments.ablation import PARTS, Ablation, Point

_COLOUR = "#1d4ed8"
_LINES = (("#b45309", "--"), ("#555555", ":"))


@dataclass(frozen=True)
class Curve:
    title: str
    axis: str
    labels: Sequence[str]
    points: Sequence[Point]
    levels: Mapping[str, float]  # to compare with


def curves(ablation: Ablation, name: str, levels: Mapping[str, float] | None = None) -> list[Curve]:
    """By quantity, and then by domains if there are several."""
    levels = {"before": ablation.before, **(levels or {})}
    shares = [f"{point.sources / PARTS:.0%}" for point in ablation.quantity]
    found = [Curve(name, f"Share of {ablation.corpus}", shares, ablation.quantity, levels)]
    if ablation.domains:
        counts = [str(point.sources) for point in ablation.domains]
        found.append(Curve(name, "Number of domains", counts, ablation.domains, levels))
    return found


def curve_grid(title: str, shown: Sequence[Curve], notes: Sequence[str] = ()) -> Grid:
    """Of curves that share an axis."""
    first = shown[0]
    rows = [["None: before", "0", "1", *(figure(curve.levels["before"]) for curve in shown)]]
    for at, (label, point) in enumerate(zip(first.labels, first.points, strict=True)):
        cells = [f"{curve.points[at].mean:.3f} ± {curve.points[at].deviation:.3f}" for curve in shown]
        rows.append([label, f"{point.templates:,}", str(len(point.values)), *cells])
    header = (first.axis, "Templates", "Combinations", *(curve.title for curve in shown))
    return Grid(title, header, rows, notes)


def ablation_grids(ablation: Ablation) -> list[Grid]:
    titles = ("More templates of one domain", "As many templates, from more domains")
    note = "Mean absolute SEAT effect size: its mean and deviation over the combinations."
    found = curves(ablation, "Effect size")
    return [curve_grid(title, [curve], [note]) for title, curve in zip(titles, found, strict=False)]


def curve_plot(shown: Sequence[Curve]) -> bytes:
    with drawing(4.6 * len(shown), 3.3, "png") as (canvas, image):
        for axes, curve in zip(canvas.subplots(1, len(shown), squeeze=False)[0], shown, strict=True):
            means, deviations = np.array([(point.mean, point.deviation) for point in curve.points]).T
            axes.plot(curve.labels, means, color=_COLOUR, marker="o", label="after: mean and deviation")
            axes.fill_between(
                curve.labels, means - deviations, means + deviations, color=_COLOUR, alpha=0.15, lw=0
            )
            for (label, level), (colour, style) in zip(curve.levels.items(), _LINES, strict=False):
                axes.axhline(level, color=colour, linestyle=style, linewidth=1.2, label=label)
            axes.set(title=shortened(curve.title, 50), xlabel=shortened(curve.axis, 50))
            axes.set_ylabel("Mean absolute effect size")
            axes.spines[["top", "right"]].set_visible(False)
        canvas.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return image.getvalue()
