"""A t-SNE map of concepts, before and after."""

from itertools import cycle
from typing import Any

import numpy as np

from unslant.core.drawing import drawing, shortened
from unslant.core.vectors import Floats
from unslant.debias.audit.concepts import ConceptMap

_LOOKS = (("#1d4ed8", "s"), ("#b45309", "^"), ("#047857", "D"))
_NEUTRAL = ("#1a1a1a", "o")
_PERPLEXITY = 5.0
_LONGEST_LABEL = 20


def concept_plot(found: ConceptMap, form: str = "svg") -> bytes:
    panels = {"": found.vectors} if found.before is None else {"Before": found.before, "After": found.vectors}
    looks: dict[str | None, tuple[str, str]] = dict(zip(found.groups, cycle(_LOOKS)))
    with drawing(4.8 * len(panels), 4.4, form) as (figure, image):
        points = None
        row = figure.subplots(1, len(panels), squeeze=False)[0]
        for axes, (title, vectors) in zip(row, panels.items(), strict=True):
            points = _layout(vectors, points)
            for concept, (x, y) in zip(found.concepts, points, strict=True):
                colour, marker = looks.get(concept.group, _NEUTRAL)
                axes.plot(x, y, color=colour, marker=marker, markersize=4)
                label = shortened(concept.label, _LONGEST_LABEL)
                axes.annotate(label, (x, y), (0, 4), textcoords="offset points", ha="center", color=colour)
            axes.set(title=title, xticks=[], yticks=[])
            axes.margins(0.12)
    return image.getvalue()


def concept_note(found: ConceptMap) -> str:
    """The map's distances mean little, so the figure comes from the vectors themselves."""
    if len(found.groups) < 2:
        return "Each point is the mean of one set of the tests' sentences."
    after = f"{found.unevenness(found.vectors):.4f}"
    change = (
        after if found.before is None else f"{found.unevenness(found.before):.4f} before and {after} after"
    )
    return f"On average a concept in black is nearer to one group than to another by {change}, in cosine."


def _layout(vectors: Floats, earlier: Floats | None) -> Floats:
    """Starting from the `earlier` map keeps the two panels the same way round."""
    from sklearn.manifold import TSNE

    start = np.random.default_rng(0).normal(size=(len(vectors), 2)) if earlier is None else earlier
    settings: dict[str, Any] = {
        "method": "exact",
        "metric": "cosine",
        "learning_rate": 10.0,
        "random_state": 0,
    }
    perplexity = min(_PERPLEXITY, (len(vectors) - 1) / 2)
    points: Floats = TSNE(perplexity=perplexity, init=1e-4 * start / start.std(), **settings).fit_transform(
        vectors
    )
    return points
