"""The raters' agreement as heat maps, and the systems' means, as images."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from unslant.core.errors import unknown_choice
from unslant.core.reports import drawing, shortened
from unslant.news.study.analysis.estimates import MEASURES, Analysis, p_value, words
from unslant.news.study.survey_design import QUESTIONS, TOP_SCORE, Question

_MOST_WITH_FIGURES, _MOST_WITH_NAMES = 12, 40  # raters
_LONGEST_LABEL = 20


def heat_maps(analysis: Analysis, form: str = "svg", questions: Sequence[Question] = QUESTIONS) -> bytes:
    """Draw Spearman's correlation and its p-value for each two raters, and give the image's bytes.

    Args:
        analysis: From `analyze_answers`.
        form: "svg", "png" or "pdf".
        questions: Each gets a map, side by side.
    """
    margin = 0.5 + 0.075 * min(max(map(len, analysis.raters)), _LONGEST_LABEL + 1)  # inches, for the names
    side = margin + min(max(2.4, 0.7 * len(analysis.raters)), 0.7 * _MOST_WITH_FIGURES)
    with drawing(side * len(questions) + 0.9, side, form) as (figure, image):
        row = figure.subplots(1, len(questions), squeeze=False)[0]
        maps = [_heat_map(axes, analysis, question) for axes, question in zip(row, questions, strict=True)]
        bar = figure.colorbar(maps[-1], ax=list(row), shrink=0.75, ticks=[-1, -0.5, 0, 0.5, 1])
        bar.set_label(words()["spearman"])
    return image.getvalue()


def means_plot(analysis: Analysis, measure: str, form: str = "svg") -> bytes:
    """Draw a row for each system, with its 95% interval. `measure` is one of `MEASURES`."""
    if measure not in MEASURES:
        raise unknown_choice("measure", measure, MEASURES)
    systems = analysis.systems
    with drawing(3.1, 0.7 + 0.28 * len(systems), form) as (figure, image):
        axes = figure.subplots()
        for height, system in enumerate(systems):
            value, interval = system.estimate(measure)
            if interval is not None:
                axes.hlines(height, *interval, color="#1d4ed8", linewidth=1.2)
            if value is not None:
                axes.plot(value, height, "o", color="#1d4ed8", markersize=5, clip_on=False)
        axes.set_yticks(range(len(systems)), [shortened(system.system, _LONGEST_LABEL) for system in systems])
        axes.set(xlim=(0, TOP_SCORE), ylim=(len(systems) - 0.5, -0.5), axisbelow=True)
        axes.set_title(words()[measure])
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="x", color="#e5e5e5")
        axes.spines[["top", "right", "left"]].set_visible(False)
    return image.getvalue()


def _heat_map(axes: Axes, analysis: Analysis, question: Question) -> AxesImage:
    places = {rater: at for at, rater in enumerate(analysis.raters)}
    size = len(places)
    grid = np.full((size, size), np.nan)
    for pair in analysis.agreement:
        if pair.question != question:
            continue
        cells = (places[pair.first], places[pair.second]), (places[pair.second], places[pair.first])
        for x, y in cells:
            grid[y, x] = np.nan if pair.spearman is None else pair.spearman
            if size <= _MOST_WITH_FIGURES and pair.spearman is not None:
                colour = "white" if abs(pair.spearman) > 0.68 else "black"
                axes.text(x, y, f"{pair.spearman:z.2f}", ha="center", va="bottom", color=colour, size=10)
                axes.text(x, y + 0.08, p_value(pair.p_value), ha="center", va="top", color=colour, size=7)
            elif size <= _MOST_WITH_FIGURES:
                axes.text(x, y, "–", ha="center", va="center")
    # Blue against red, which colour-blind readers tell apart. Grey is for no figure.
    image = axes.imshow(grid, cmap=colormaps["RdBu"].with_extremes(bad="#e5e5e5"), vmin=-1, vmax=1)
    names = [shortened(rater, _LONGEST_LABEL) for rater in places] if size <= _MOST_WITH_NAMES else []
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    is_crowded = any(len(name) > 7 for name in names) or size > _MOST_WITH_FIGURES
    axes.set_xticks(range(len(names)), names, **(slant if is_crowded else {}))
    axes.set_yticks(range(len(names)), names)
    axes.tick_params(length=0)
    axes.set_xlabel(words()["rater"])
    axes.set_title(words()[question])
    axes.spines[:].set_visible(False)
    for edge in np.arange(len(names) - 1) + 0.5:
        axes.axhline(edge, color="white", linewidth=1.5)
        axes.axvline(edge, color="white", linewidth=1.5)
    return image
