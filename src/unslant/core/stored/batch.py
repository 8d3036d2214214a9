"""What passes from a reader of vectors to a writer."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from unslant.core.errors import UnslantError, unknown_choice
from unslant.core.vectors import Floats

if TYPE_CHECKING:
    import pyarrow as pa

NPY, PARQUET = ".npy", ".parquet"
DTYPES = ("float32", "float16")


@dataclass(frozen=True)
class Batch:
    """A file without rows still gives one, so that its width and columns are known."""

    vectors: Floats  # a row without a vector has zeros
    table: "pa.Table | None" = None  # all the columns of these rows
    column: str = "embedding"  # the one that the vectors replace, or that is added for them


def check_dtype(dtype: str | None) -> None:
    if dtype not in (None, *DTYPES):
        raise unknown_choice("dtype", str(dtype), DTYPES)


def in_dtype(vectors: Floats, dtype: str | None) -> Floats:
    if dtype is None:
        return vectors
    try:
        with np.errstate(over="raise"):
            return vectors.astype(dtype, copy=False)
    except FloatingPointError as error:
        raise UnslantError(f"the vectors hold numbers too large for {dtype}. Leave out --dtype.") from error
