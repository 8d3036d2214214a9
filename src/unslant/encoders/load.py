"""Finds a model before importing torch, so that a mistyped name fails at once."""

import os
from dataclasses import dataclass, fields, replace
from typing import Any

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, unknown_choice
from unslant.core.extras import require_extra
from unslant.core.progress import Progress, silent
from unslant.encoders.endpoint import Endpoint, EndpointEncoder
from unslant.encoders.function import EncodeFunction, FunctionEncoder, ObjectEncoder
from unslant.encoders.graphs.backends import TORCH, check_backend
from unslant.encoders.kinds import check_makes_vectors, cross_encoder_error
from unslant.encoders.locate import find_elmo, find_word_vectors, locate
from unslant.encoders.protocol import Encoder
from unslant.encoders.roles import with_prefixes

POOLINGS = ("model", "mean", "cls", "pooler")

Model = StrPath | Encoder | EncodeFunction


def load_encoder(
    model: Model,
    pooling: str = "model",
    *,
    device: str | None = None,
    trust_remote_code: bool = False,
    backend: str = TORCH,
    endpoint: Endpoint | str | None = None,
    query_prefix: str | None = None,
    document_prefix: str | None = None,
    progress: Progress = silent,
) -> Encoder:
    """Load a sentence-transformers model or a Hugging Face encoder by name or folder, ELMo from its
    folder, word vectors from their file, or a model at `endpoint` by its name there. A function from texts
    to an array, or an object whose `encode` is one, becomes an encoder; an encoder is returned as it is.

    `pooling="model"` keeps the model's own modules; a plain encoder has none, and gets the mean.
    `NAME@REVISION` pins a model on the Hub. `query_prefix` and `document_prefix` go before the queries and
    the documents of a search, in place of the model's own prompts.
    """
    encoder = _load(model, pooling, device, trust_remote_code, backend, endpoint, progress)
    return with_prefixes(encoder, query_prefix, document_prefix)


def _load(
    model: Model,
    pooling: str,
    device: str | None,
    trust_remote_code: bool,
    backend: str,
    endpoint: Endpoint | str | None,
    progress: Progress,
) -> Encoder:
    if pooling not in POOLINGS:
        raise unknown_choice("pooling", pooling, POOLINGS)
    if isinstance(model, Encoder):
        return model
    if not isinstance(model, str | os.PathLike):
        if (pooling, backend, endpoint) != ("model", TORCH, None):
            raise UnslantError("a function runs as it is. Leave out pooling, backend and endpoint.")
        return _from_function(model)
    progress(f"Loading {model}")
    name = os.fspath(model)
    if endpoint is not None:
        if (pooling, device, backend) != ("model", None, TORCH):
            raise UnslantError("the server runs the model. Leave out --pooling, --device and --backend.")
        return EndpointEncoder(name, Endpoint(endpoint) if isinstance(endpoint, str) else endpoint, progress)
    check_backend(backend, device)
    if elmo := find_elmo(name):
        _check_is_plain(pooling, backend, name)
        require_extra("elmo")
        from unslant.encoders.elmo import ElmoEncoder

        return ElmoEncoder(elmo, device)
    if file := find_word_vectors(name):
        _check_is_plain(pooling, backend, name)
        from unslant.encoders.word_files import read_word_vectors

        return read_word_vectors(file, name, progress)
    folder = locate(name)
    check_makes_vectors(folder)
    if backend != TORCH:
        from unslant.encoders.onnx import OnnxEncoder

        return OnnxEncoder(folder, pooling, backend, trust_remote_code, progress)
    from unslant.encoders.transformer import TransformerEncoder

    return TransformerEncoder(folder, pooling, device, trust_remote_code)


@dataclass(frozen=True)
class ModelSource:
    """An encoder that is not loaded yet: other input can be checked first, and a worker can load its own."""

    model: Model
    pooling: str = "model"
    device: str | None = None
    trust_remote_code: bool = False
    backend: str = TORCH
    endpoint: Endpoint | str | None = None
    query_prefix: str | None = None
    document_prefix: str | None = None

    @classmethod
    def take(cls, model: "Model | ModelSource", keywords: dict[str, Any]) -> "ModelSource":
        """Remove the options of loading from `keywords`, and make them one object with `model`."""
        return replace(
            as_source(model), **{f.name: keywords.pop(f.name) for f in fields(cls) if f.name in keywords}
        )

    def load(self, progress: Progress = silent, *, on_cpu: bool = False) -> Encoder:
        """`on_cpu` leaves the GPU, which this machine may not even have, to the workers."""
        source = replace(self, device="cpu") if on_cpu and self.can_use_gpu else self
        return load_encoder(**vars(source), progress=progress)

    @property
    def can_use_gpu(self) -> bool:
        is_loaded = not isinstance(self.model, str | os.PathLike)
        return not is_loaded and self.endpoint is None and self.backend == TORCH and self.device != "cpu"


def as_source(model: Model | ModelSource) -> ModelSource:
    return model if isinstance(model, ModelSource) else ModelSource(model)


def _from_function(model: object) -> Encoder:
    if callable(getattr(model, "encode", None)):
        return ObjectEncoder(model)
    if hasattr(model, "predict") and hasattr(model, "rank"):
        raise cross_encoder_error(type(model).__name__)
    if callable(model):
        return FunctionEncoder(model)
    raise UnslantError(
        f"expected a model's name or folder, or a function that encodes, not a {type(model).__name__}."
    )


def _check_is_plain(pooling: str, backend: str, model: str) -> None:
    if pooling not in ("model", "mean"):
        raise UnslantError(
            f"{model} is no transformer: it has only the mean of its words. Leave out --pooling."
        )
    if backend != TORCH:
        raise UnslantError(f"{model} is no transformer, so it cannot become ONNX. Leave out --backend.")
