"""Sentences -> a vector for each token, from a frozen encoder's middle layers."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from unslant.core.progress import Progress, silent
from unslant.core.vectors import Floats
from unslant.encoders.graphs.backends import TORCH
from unslant.encoders.graphs.store import open_graph
from unslant.encoders.locate import ModelFolder
from unslant.news.scorer.features import pooled

if TYPE_CHECKING:
    from unslant.news.scorer.network import Network

# Its vector is kept in a scorer's file, to tell whether an encoder is the one that the scorer was trained on.
_PROBE = "secondo la procura, l'ex marito l'avrebbe uccisa a valdirosa."
_AT_ONCE = 1024  # sentences whose states are held in full precision


class Embedder:
    """Averages the layers `first` to `last`, by default the middle third. Those above are never loaded."""

    def __init__(
        self,
        folder: ModelFolder,
        layers: Sequence[int] | None,
        device: str | None,
        backend: str = TORCH,
        progress: Progress = silent,
    ) -> None:
        first, last = layers or _middle_third(folder)
        self.layers = (first, last)

        def load(device: str | None) -> "Network":
            from unslant.news.scorer.network import open_middle_layers  # a kept graph needs no torch

            return open_middle_layers(folder, self.layers, device)

        self._network = (
            load(device)
            if backend == TORCH
            else open_graph(
                folder, ("layers", first, last), lambda: load("cpu").traceable(), backend, progress
            )
        )

    def embed(self, sentences: Sequence[str], report: Callable[[int], None] = lambda _: None) -> list[Floats]:
        order = sorted(range(len(sentences)), key=lambda at: len(sentences[at]))
        words: dict[int, Floats] = {}
        for start in range(0, len(sentences), _AT_ONCE):
            part = order[start : start + _AT_ONCE]
            states = self._network.run([sentences[at] for at in part], lambda done: report(len(words) + done))
            words.update(zip(part, map(_words, states), strict=True))
        return [words[at] for at in range(len(sentences))]

    def probe(self) -> Floats:
        return pooled(self.embed([_PROBE])[0])


def _middle_third(folder: ModelFolder) -> tuple[int, int]:
    from unslant.news.scorer.network import depth_of

    depth = depth_of(folder)
    return max(1, round(depth / 3)), max(1, round(depth * 2 / 3))


def _words(states: Floats) -> Floats:
    # The tokens that open and close a text hold huge values, which would hide the words' own.
    words = states[1:-1] if len(states) > 2 else states[:1]
    # Half precision, since training holds every token of the corpus in memory.
    return words.clip(-6e4, 6e4).astype(np.float16)
