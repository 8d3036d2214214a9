"""An eraser as a step of a scikit-learn pipeline."""

from typing import Any, Self

from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import validate_data

from unslant.core.atomic import StrPath
from unslant.core.vectors import Floats
from unslant.debias.eraser import Eraser, as_eraser

_FLOATS = ("float64", "float32", "float16")


class EraserTransformer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """`eraser` is one, or its file. It is frozen: `fit` learns nothing, and `transform` works without it."""

    def __init__(self, eraser: StrPath | Eraser, *, normalize: bool | None = None) -> None:
        self.eraser, self.normalize = eraser, normalize

    def fit(self, X: Any, y: Any = None) -> Self:
        self.eraser_ = as_eraser(self.eraser)  # so that a pickled pipeline needs no file
        self.eraser_.apply(validate_data(self, X, dtype=_FLOATS)[:1])
        return self

    def transform(self, X: Any) -> Floats:
        eraser: Eraser = getattr(self, "eraser_", None) or as_eraser(self.eraser)
        erased: Floats = eraser.apply(
            validate_data(self, X, dtype=_FLOATS, reset=False), normalize=self.normalize
        )
        return erased

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.transformer_tags.preserves_dtype = list(_FLOATS)
        return tags
