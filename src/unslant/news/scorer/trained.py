"""The default kind of scorer: a frozen encoder, and the weights that `train_scorer` made for it."""

from collections.abc import Callable, Sequence

import numpy as np

from unslant.core.errors import UnslantError
from unslant.core.progress import Progress
from unslant.core.vectors import Floats
from unslant.encoders.graphs.backends import INT8
from unslant.encoders.locate import ModelFolder
from unslant.italian.tokens import keys
from unslant.news.scorer.cues import Cues
from unslant.news.scorer.embedding import Embedder
from unslant.news.scorer.features import Features
from unslant.news.scorer.remembering import RememberingScorer
from unslant.news.scorer.weights import Weights

_PROBE_TOLERANCE = 0.02  # mean difference, relative: far above rounding, far below another model's


class TrainedScorer(RememberingScorer):
    """Made by `load_scorer`."""

    def __init__(
        self, weights: Weights, folder: ModelFolder, device: str | None, backend: str, progress: Progress
    ) -> None:
        super().__init__()
        self._weights, training = weights, weights.training
        self._embedder = Embedder(folder, training.layers, device, backend, progress)
        trained_on = training.encoder + (f"@{training.revision[:8]}" if training.revision else "")
        # The float32 scorer that int8 is checked against makes this check.
        if backend != INT8 and not _is_close(self._embedder.probe(), weights.probe):
            raise UnslantError(
                f"{folder.name} gives other vectors than the encoder that this scorer was trained on "
                f"({trained_on}). Use that one, or train for this one with `unslant train scorer --encoder`."
            )
        self.dimensions = tuple(training.dimensions)
        self.signature = f"weights:{weights.digest()}|encoder:{trained_on}"

    def _predict(self, sentences: list[str], report: Callable[[int], None]) -> Floats:
        return self._weights.head.predict(extract(sentences, self._weights.cues, self._embedder, report))


def extract(
    sentences: Sequence[str], cues: Cues, embedder: Embedder, report: Callable[[int], None]
) -> Features:
    """`sentences` are as `model_input` writes them."""
    return Features(cues.find([keys(sentence) for sentence in sentences]), embedder.embed(sentences, report))


def _is_close(vector: Floats, expected: Floats) -> bool:
    return vector.shape == expected.shape and bool(
        np.abs(vector - expected).mean() <= _PROBE_TOLERANCE * np.abs(expected).mean()
    )
