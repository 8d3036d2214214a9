"""Debiased word vectors -> a file in the format of the original, checked by reading it."""

from pathlib import Path

import numpy as np

from unslant.core.errors import UnslantError
from unslant.core.progress import Progress
from unslant.debias.eraser import Eraser
from unslant.encoders.locate import find_word_vectors
from unslant.encoders.word_vectors import Subwords, WordVectors, read_word_vectors, write_word_vectors

_TOLERANCE = 1e-4


def erased_words(vectors: WordVectors, eraser: Eraser) -> WordVectors:
    """The map is linear, so the mean of erased words is the erased mean."""
    ngrams = vectors.subwords
    erased = ngrams and Subwords(eraser.apply(ngrams.vectors, normalize=False), ngrams.rows)
    return vectors.with_vectors(eraser.apply(vectors.vectors, normalize=False), erased, vectors.info.model)


def write_words(changed: WordVectors, model: str, folder: Path, progress: Progress) -> float:
    """Returns the largest difference between the file's vectors and those intended."""
    file = write_word_vectors(changed, find_word_vectors(model) or Path(model), folder)
    written = read_word_vectors(file, model, progress)
    rows = [written.row_of.get(word, -1) for word in changed.words]
    difference = float(np.abs(written.vectors[rows] - changed.vectors).max())
    if not difference <= _TOLERANCE:
        raise UnslantError(
            f"the export of {model} failed its check, so nothing was written: its vectors differ from those "
            f"intended by {difference:.1e}. Give the vectors as text."
        )
    return difference
