"""Any Python function from texts to an array as an `Encoder`, and what it shares with a server."""

import sys
from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, check_range
from unslant.core.vectors import Floats
from unslant.encoders.cache import CheckedCache
from unslant.encoders.protocol import PROBE, Encoder, ModelInfo, prefix_of, prefixed
from unslant.encoders.window import ProbedWindow, WindowedEncoder

EncodeFunction = Callable[[list[str]], Any]


class BlackBoxEncoder(WindowedEncoder):
    """A model that shows nothing but its vectors, so that its width and its window are found by trial.

    With `folder`, its vectors are kept there under `identity`, for as long as it gives the same ones.
    """

    _width: int | None = None

    def __init__(self, name: str, folder: StrPath | None, identity: tuple[object, ...]) -> None:
        self._cache = None if folder is None else CheckedCache(folder, identity, self._ask)
        self._width = len((self._cache.probes if self._cache else self._ask([PROBE]))[PROBE])
        self.info, self.window = ModelInfo(name, self._width), ProbedWindow(self._vectors)

    def _vectors(self, texts: list[str]) -> dict[str, Floats]:
        found = self._cache.find(texts) if self._cache else {}
        return found | self._ask([text for text in texts if text not in found], self._cache)

    @abstractmethod
    def _ask(self, texts: list[str], cache: CheckedCache | None = None) -> dict[str, Floats]:
        """Get vectors from the model itself, and write each batch to `cache` as it comes."""


class FunctionEncoder(BlackBoxEncoder):
    """An encoder made of a function.

    Args:
        function: Takes a list of texts, and returns a row of numbers for each. Its exceptions pass through.
        name: What erasers record as the model. By default the function's own name.
        batch_size: The most texts in one call.
        cache: A folder in which vectors are kept under `name`, for as long as the function gives the same.
    """

    def __init__(
        self,
        function: EncodeFunction,
        name: str | None = None,
        *,
        batch_size: int = 256,
        cache: StrPath | None = None,
    ) -> None:
        check_range("`batch_size=`", batch_size, 1, 1_000_000)
        if cache is not None and not name:
            raise UnslantError("a cache needs a name for the function, to keep two models' vectors apart.")
        self._function, self._batch_size = function, batch_size
        self._name = name or str(getattr(function, "__qualname__", type(function).__name__))
        super().__init__(self._name, cache, ("function", name))

    def _ask(self, texts: list[str], cache: CheckedCache | None = None) -> dict[str, Floats]:
        found: dict[str, Floats] = {}
        for start in range(0, len(texts), self._batch_size):
            batch = texts[start : start + self._batch_size]
            vectors = dict(zip(batch, self._call(batch), strict=True))
            if cache:
                cache.write(vectors)
            found |= vectors
        return found

    def _call(self, texts: list[str]) -> Floats:
        given = self._function(list(texts))
        if (torch := sys.modules.get("torch")) and isinstance(given, torch.Tensor):
            given = given.detach().float().cpu().numpy()
        try:
            vectors = np.array(given, dtype=np.float32)
        except (TypeError, ValueError) as error:
            raise self._misfit(f"a {type(given).__name__} that is no array of numbers") from error
        if vectors.ndim != 2 or vectors.shape != (len(texts), self._width or vectors.shape[1] or 1):
            raise self._misfit(f"an array of shape {vectors.shape} for {len(texts)} text(s)")
        if not np.isfinite(vectors).all():
            raise self._misfit("NaN or infinite values")
        return vectors

    def _misfit(self, what: str) -> UnslantError:
        return UnslantError(
            f"{self._name} gave {what}. It must take a list of texts, "
            "and return a row of numbers for each, all of one length."
        )


class ObjectEncoder(FunctionEncoder):
    """An object's `encode`, and its `encode_query` and `encode_document` if it has them."""

    def __init__(self, model: Any) -> None:
        super().__init__(model.encode, type(model).__name__)
        self._model = model

    def for_role(self, role: str) -> Encoder:
        method, prefix = getattr(self._model, f"encode_{role}", None), prefix_of(self, role)
        if method is None:
            return prefixed(self, prefix)
        return FunctionEncoder(partial(method, prompt=prefix) if prefix else method, self._name)
