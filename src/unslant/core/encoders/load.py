"""Finds a model before importing torch, so that a mistyped name fails at once."""

import os
from collections.abc import Callable
from types import FunctionType
from typing import cast

from unslant.core.atomic import StrPath
from unslant.core.encoders.locate import find_elmo, find_word_vectors, locate
from unslant.core.encoders.protocol import Encoder
from unslant.core.errors import UnslantError, unknown_choice
from unslant.core.extras import require_extra
from unslant.core.progress import Progress, silent

POOLINGS = ("model", "mean", "cls", "pooler")


def load_encoder(
    model: StrPath,
    pooling: str = "model",
    *,
    device: str | None = None,
    trust_remote_code: bool = False,
    progress: Progress = silent,
) -> Encoder:
    """Load a sentence-transformers model or a Hugging Face encoder by name or folder, ELMo from its
    folder, or word vectors from their file.

    `pooling="model"` keeps the model's own modules; a plain encoder has none, and gets the mean.
    """
    if pooling not in POOLINGS:
        raise unknown_choice("pooling", pooling, POOLINGS)
    if not isinstance(model, str | os.PathLike):
        raise UnslantError(
            f"expected a model's name or folder, not a {type(model).__name__}. Save it to a folder first."
        )
    progress(f"Loading {model}")
    name = os.fspath(model)
    if elmo := find_elmo(name):
        _check_is_mean(pooling, name)
        require_extra("elmo")
        from unslant.core.encoders.elmo import ElmoEncoder

        return ElmoEncoder(elmo, device)
    if file := find_word_vectors(name):
        _check_is_mean(pooling, name)
        from unslant.core.encoders.word_files import read_word_vectors

        return read_word_vectors(file, name, progress)
    folder = locate(name)
    from unslant.core.encoders.transformer import TransformerEncoder

    return TransformerEncoder(folder, pooling, device, trust_remote_code)


def as_encoder(model: StrPath | Encoder | Callable[[], Encoder], progress: Progress = silent) -> Encoder:
    """A function puts off the loading until the caller has checked its other input."""
    if isinstance(model, Encoder):
        return model
    return (
        model()
        if isinstance(model, FunctionType)
        else load_encoder(cast("StrPath", model), progress=progress)
    )


def _check_is_mean(pooling: str, model: str) -> None:
    if pooling not in ("model", "mean"):
        raise UnslantError(
            f"{model} is no transformer: it has only the mean of its words. Leave out --pooling."
        )
