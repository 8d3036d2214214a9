"""Vectors kept on disk, so that a later run does not encode, or pay for, a text again."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from unslant.core.atomic import StrPath
from unslant.core.encoders.protocol import Encoder, checked_vectors, search_prefixes, stacked
from unslant.core.errors import UnslantError, first_line
from unslant.core.progress import Progress, silent
from unslant.core.vectors import Floats

CACHE_FILE = "vectors.sqlite"
_STEP = 256  # texts between two commits


class VectorCache:
    """Several models, threads and processes may share a folder. It holds hashes of texts, and no texts.

    `identity` is all, apart from the text, on which a vector depends.
    """

    def __init__(self, folder: StrPath, identity: tuple[object, ...]) -> None:
        self.file, self._identity = Path(folder).expanduser() / CACHE_FILE, identity

    def read(self, texts: Iterable[str]) -> dict[str, Floats]:
        query = "SELECT vector FROM vectors WHERE key = ?"
        with self._database() as database:
            rows = {text: database.execute(query, (self._key(text),)).fetchone() for text in texts}
        return {text: np.frombuffer(row[0], dtype="<f4") for text, row in rows.items() if row}

    def write(self, vectors: Mapping[str, Floats]) -> None:
        rows = [(self._key(text), vector.astype("<f4").tobytes()) for text, vector in vectors.items()]
        with self._database() as database, database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(ascii((*self._identity, text)).encode()).digest()[:16]

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self.file.exists():  # much of a text can be read back from its vector
                self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self.file.touch(mode=0o600)
            with closing(sqlite3.connect(self.file, timeout=60)) as database:
                database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
                yield database
        except (sqlite3.Error, OSError) as error:
            raise UnslantError(
                f"the cache of vectors {self.file} cannot be used ({first_line(error)}). "
                "Free some space, check its permissions, or delete it if it is damaged."
            ) from error


class CachedEncoder:
    def __init__(self, encoder: Encoder, folder: StrPath, progress: Progress = silent) -> None:
        self.info, self.prefixes = encoder.info, search_prefixes(encoder)
        model = self.info.weights or (self.info.model, self.info.revision)
        self._cache = VectorCache(folder, (model, self.info.pooling, self.info.width))
        self._encoder, self._progress = encoder, progress

    def encode(self, texts: Sequence[str]) -> Floats:
        found = self._cache.read(texts)
        new = sorted((text for text in dict.fromkeys(texts) if text not in found), key=lambda t: len(repr(t)))
        for start in range(0, len(new), _STEP):
            if len(new) > _STEP:  # a caller that asks in small batches shows its own progress
                self._progress("Encoding", start, len(new))
            batch = new[start : start + _STEP]
            vectors = dict(zip(batch, checked_vectors(self._encoder, batch), strict=True))
            self._cache.write(vectors)
            found |= vectors
        return stacked([found[text] for text in texts], self.info.width)
