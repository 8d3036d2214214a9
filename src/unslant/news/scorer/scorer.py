"""The `Scorer` protocol, and the one way to get a scorer."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, unknown_choice, warn
from unslant.core.progress import Progress, silent
from unslant.encoders.graphs.backends import INT8, ONNX, TORCH, check_backend
from unslant.encoders.locate import ModelFolder, locate
from unslant.news.scorer.dimensions import DIMENSIONS

if TYPE_CHECKING:
    from unslant.news.scorer.remembering import RememberingScorer
    from unslant.news.scorer.weights import Weights

SHIPPED = {name: Path(__file__).parent / "data" / f"{name}.safetensors" for name in ("large", "small")}


class Scorer(Protocol):
    """Predicts how readers perceive a sentence. A score is never a measure of guilt."""

    dimensions: tuple[str, ...]
    signature: str  # what made the scores

    def score(self, texts: Sequence[str], progress: Progress = silent) -> list[dict[str, float]]:
        """A z-score on each dimension for each text, the same however the text was typed."""


def load_scorer(
    names: Sequence[StrPath] | StrPath | None = None,
    *,
    encoder: str | None = None,
    device: str | None = None,
    backend: str = TORCH,
    progress: Progress = silent,
) -> Scorer:
    """A shipped scorer, `large` or `small`; or a file from `train_scorer`; or Hugging Face regression models.

    Each model is a name or a folder, as `NAME` or `DIMENSION=NAME`. `encoder` says where a file's
    encoder is now, if not where it was at training.
    """
    check_backend(backend, device)
    scorer = _load(names, encoder, device, backend, progress)
    if backend == INT8:
        scorer.check_int8_against(lambda: _load(names, encoder, device, ONNX, silent))
    return scorer


@dataclass(frozen=True)
class ScorerSource:
    """A scorer that is not loaded yet, so that each of Ray's workers can load its own."""

    names: Sequence[StrPath] | StrPath | None = None
    encoder: str | None = None
    device: str | None = None
    backend: str = TORCH

    def load(self, progress: Progress = silent, *, on_cpu: bool = False) -> Scorer:
        device = "cpu" if on_cpu and self.can_use_gpu else self.device
        return load_scorer(
            self.names, encoder=self.encoder, device=device, backend=self.backend, progress=progress
        )

    @property
    def can_use_gpu(self) -> bool:
        return self.backend == TORCH and self.device != "cpu"


def _load(
    names: Sequence[StrPath] | StrPath | None,
    encoder: str | None,
    device: str | None,
    backend: str,
    progress: Progress,
) -> "RememberingScorer":
    given = [os.fspath(name) for name in ([names] if isinstance(names, str | os.PathLike) else names or [])]
    files = [name for name in given if name in SHIPPED or _is_file(name)]
    if files and len(given) > 1:
        raise UnslantError(
            f"{files[0]} is a whole scorer, and cannot be combined with others. Give it alone."
        )
    if files or not given:
        weights, folder = _located(files[0], encoder, progress) if files else _default(encoder, progress)
        from unslant.news.scorer.trained import TrainedScorer

        return TrainedScorer(weights, folder, device, backend, progress)
    if encoder is not None:
        raise UnslantError(f"{given[0]} is a whole model, and takes no encoder. Leave out {encoder}.")
    models = [_dimension_and_name(name) for name in given]
    progress(f"Loading {models[0][1]}")
    from unslant.news.scorer.regression import RegressionScorer

    return RegressionScorer(models, device, backend, progress)


def _located(name: str, encoder: str | None, progress: Progress) -> tuple["Weights", ModelFolder]:
    weights = _read(name)
    progress(f"Loading {encoder or weights.training.encoder}")
    return weights, locate(encoder or weights.training.encoder)


def _default(encoder: str | None, progress: Progress) -> tuple["Weights", ModelFolder]:
    """The large one, unless its encoder is neither on this machine nor to be had."""
    try:
        return _located("large", encoder, progress)
    except UnslantError:
        if encoder is not None:
            raise
    large = _read("large").training.encoder
    warn(f"{large} could not be downloaded, so the small scorer is used. Its scores differ a little.")
    return _located("small", None, progress)


def _read(name: str) -> "Weights":
    from unslant.news.scorer.weights import read_weights

    return read_weights(SHIPPED.get(name) or Path(name).expanduser())


def _is_file(name: str) -> bool:
    return name.endswith(".safetensors") or os.path.isfile(os.path.expanduser(name))  # noqa: PTH111, PTH113


def _dimension_and_name(text: str) -> tuple[str | None, str]:
    match = re.fullmatch(r"([\w-]+)=(.*)", text)
    if not match:
        return None, text
    if match[1] not in DIMENSIONS:
        raise unknown_choice("dimension", match[1], DIMENSIONS)
    return match[1], match[2]
