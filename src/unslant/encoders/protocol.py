"""What the rest of unslant knows about an encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from unslant.core.errors import UnslantError
from unslant.core.vectors import Floats, unit

Text = str | tuple[str, str]  # a transformer reads a pair as one input

PROBE = "A short sentence."  # encoded to learn the width
# To know a model again. The last two move when it is debiased.
PROBES = (PROBE, "She told her sister and her mother.", "Jamal and Wei met a rabbi at the mosque.")
_ROUNDING = 3e-3  # of a vector's length: a server in half precision does not repeat itself exactly


@dataclass(frozen=True)
class ModelInfo:
    model: str
    width: int
    pooling: str = "model"
    revision: str | None = None  # the commit on the Hugging Face Hub
    weights: str | None = None  # a hash, which recognises the model under another name


@runtime_checkable
class Encoder(Protocol):
    @property
    def info(self) -> ModelInfo: ...

    def encode(self, texts: Sequence[str]) -> Floats:
        """One row per text, in order."""


@runtime_checkable
class TokenEncoder(Encoder, Protocol):
    def encode_tokens(self, texts: Sequence[str]) -> list[Floats]:
        """For each text, tokens x width: the vectors whose mean is the text's."""


def unit_vectors(encoder: Encoder, texts: Sequence[str]) -> Floats:
    return unit(checked_vectors(encoder, texts))


def checked_vectors(encoder: Encoder, texts: Sequence[str]) -> Floats:
    """Encode in double precision, refusing output that would spoil every later sum."""
    vectors = np.asarray(encoder.encode(texts), dtype=np.float64)
    if vectors.shape != (expected := (len(texts), encoder.info.width)):
        raise UnslantError(f"{encoder.info.model} gave an array of shape {vectors.shape}, not {expected}.")
    if not (finite := np.isfinite(vectors).all(axis=1)).all():
        raise UnslantError(
            f"{encoder.info.model} gave a vector with NaN or infinite values for "
            f"{texts[int(finite.argmin())][:80]!r}. Its weights may be damaged: download or save it again."
        )
    return vectors


def check_is_list(texts: Sequence[str]) -> None:
    if isinstance(texts, str):
        raise UnslantError("encode takes a list of texts. Put a single text in a list.")


def stacked(rows: Sequence[Floats], width: int) -> Floats:
    """Of the right shape even without a row."""
    return np.array(rows, dtype=np.float32).reshape(len(rows), width)


def encoder_identity(encoder: Encoder) -> tuple[object, ...]:
    """Whether earlier results are this encoder's. Without a hash of its weights, a vector must tell."""
    info = encoder.info
    known_by = info.weights or (info.model, unit_vectors(encoder, PROBES)[:, :16].round(2).tolist())
    return known_by, info.revision, info.pooling, info.width


def same_vectors(first: Floats, second: Floats) -> NDArray[np.bool_]:
    """Along the last axis."""
    lengths = np.linalg.norm(first, axis=-1)
    return np.asarray(np.linalg.norm(first - second, axis=-1) <= _ROUNDING * lengths)
