"""A trained scorer's file: its head, its cues, and what it was trained on."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from unslant.core.atomic import StrPath
from unslant.core.errors import first_line
from unslant.core.savefile import Arrays, SaveFormat
from unslant.core.vectors import Floats
from unslant.news.scorer.cues import Cues
from unslant.news.scorer.detector import Detector
from unslant.news.scorer.features import Features
from unslant.news.scorer.head import Head

FORMAT = SaveFormat("scorer", 1, "Make it again with `unslant train scorer`.")


@dataclass(frozen=True)
class Training:
    """How a scorer was trained."""

    encoder: str
    revision: str | None
    layers: list[int]  # the first and the last
    dimensions: list[str]
    data: str  # whose it is
    gold_sentences: int
    silver_sentences: int
    seed: int
    unslant: str


@dataclass(frozen=True)
class Weights:
    head: Head
    cues: Cues
    probe: Floats  # the encoder's vector of one fixed sentence
    training: Training

    def arrays(self) -> Arrays:
        arrays = vars(self.head) | {"probe": self.probe}
        if detector := arrays.pop("detector"):
            arrays |= vars(detector)
        return {name: np.asarray(array, dtype=np.float32) for name, array in arrays.items()}

    def digest(self) -> str:
        return hashlib.sha256(b"".join(array.tobytes() for array in self.arrays().values())).hexdigest()[:8]

    def save(self, path: StrPath, *, force: bool = False) -> None:
        patterns = {"cues": self.cues.patterns, "lookalikes": self.cues.lookalikes}
        FORMAT.write(path, self.arrays(), asdict(self.training) | patterns, force=force)


def read_weights(path: StrPath) -> Weights:
    arrays, fitted_on = FORMAT.read(path)
    try:
        head = _build(Head, arrays | {"detector": _build(Detector, arrays) if "filters" in arrays else None})
        training = _build(Training, fitted_on)
        weights = Weights(head, Cues(fitted_on["cues"], fitted_on["lookalikes"]), arrays["probe"], training)
        first, last = training.layers
        if not 0 < first <= last:
            raise ValueError(f"its layers are {training.layers}")
        scores = head.predict(Features(weights.cues.find([()]), [weights.probe.reshape(2, -1)]))
        if scores.shape != (1, len(training.dimensions)) or not np.isfinite(scores).all():
            raise ValueError("its weights do not give a score for each dimension")
    except KeyError as error:
        raise FORMAT.damaged(path, f"{error} is missing") from error
    except (AttributeError, TypeError, ValueError, re.error) as error:
        raise FORMAT.damaged(path, first_line(error)) from error
    return weights


def _build(kind: Any, values: Mapping[str, Any]) -> Any:
    return kind(**{field.name: values[field.name] for field in fields(kind)})
