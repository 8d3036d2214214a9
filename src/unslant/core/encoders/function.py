"""Any Python function from texts to an array, as an `Encoder`."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from unslant.core.atomic import StrPath
from unslant.core.encoders.cached import VectorCache
from unslant.core.encoders.protocol import PROBE, ModelInfo, check_is_list, stacked
from unslant.core.errors import UnslantError, check_range
from unslant.core.vectors import Floats

EncodeFunction = Callable[[list[str]], Any]


class FunctionEncoder:
    """`function` gets at most `batch_size` texts at a time, and its exceptions pass through.

    Erasers record `name`. With `cache`, a folder, vectors are kept under that name.
    """

    def __init__(
        self,
        function: EncodeFunction,
        name: str | None = None,
        *,
        batch_size: int = 256,
        cache: StrPath | None = None,
    ) -> None:
        check_range("batch_size", batch_size, 1, 1_000_000)
        if cache is not None and not name:
            raise UnslantError("a cache needs a name for the function, to keep two models' vectors apart.")
        self._function, self._batch_size = function, batch_size
        self._name = name or str(getattr(function, "__qualname__", type(function).__name__))
        self._cache = None if cache is None else VectorCache(cache, ("function", name))
        self.info = ModelInfo(self._name, len(self._vectors([PROBE], None)[PROBE]))

    def encode(self, texts: Sequence[str]) -> Floats:
        check_is_list(texts)
        found = self._vectors(list(dict.fromkeys(texts)), self.info.width)
        return stacked([found[text] for text in texts], self.info.width)

    def _vectors(self, texts: list[str], width: int | None) -> dict[str, Floats]:
        found = self._cache.read(texts) if self._cache else {}
        new = [text for text in texts if text not in found]
        for start in range(0, len(new), self._batch_size):
            batch = new[start : start + self._batch_size]
            vectors = dict(zip(batch, self._call(batch, width), strict=True))
            if self._cache:
                self._cache.write(vectors)
            found |= vectors
        return found

    def _call(self, texts: list[str], width: int | None) -> Floats:
        given = self._function(list(texts))
        if (torch := sys.modules.get("torch")) and isinstance(given, torch.Tensor):
            given = given.detach().float().cpu().numpy()
        try:
            vectors = np.array(given, dtype=np.float32)
        except (TypeError, ValueError) as error:
            raise self._misfit(f"a {type(given).__name__} that is no array of numbers") from error
        if vectors.ndim != 2 or vectors.shape != (len(texts), width or vectors.shape[1] or 1):
            raise self._misfit(f"an array of shape {vectors.shape} for {len(texts)} text(s)")
        if not np.isfinite(vectors).all():
            raise self._misfit("NaN or infinite values")
        return vectors

    def _misfit(self, what: str) -> UnslantError:
        return UnslantError(
            f"{self._name} gave {what}. It must take a list of texts, "
            "and return a row of numbers for each, all of one length."
        )
