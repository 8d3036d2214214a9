"""An eraser as a step of a scikit-learn pipeline. Users' pickles name this module."""

from typing import Any, Self

from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import validate_data

from unslant.core.atomic import StrPath
from unslant.core.vectors import Floats
from unslant.debias.eraser import Eraser, as_eraser

_FLOATS = ("float64", "float32", "float16")


class EraserTransformer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Erases rows of vectors. It is frozen: `fit` learns nothing, and `transform` works without it.

    Args:
        eraser: An eraser, its file, or a folder from `debias_model`.
        normalize: Whether to scale the results to length 1; by default, unless the eraser `keeps_length`.
    """

    def __init__(self, eraser: StrPath | Eraser, *, normalize: bool | None = None) -> None:
        self.eraser, self.normalize = eraser, normalize

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the width of the vectors `X`. `y` is ignored."""
        self.eraser_ = as_eraser(self.eraser)  # so that a pickled pipeline needs no file
        self.eraser_.apply(validate_data(self, X, dtype=_FLOATS)[:1])
        return self

    def transform(self, X: Any) -> Floats:
        """Erase the vectors `X`, one a row."""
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
