"""An encoder whose vectors are kept on disk, so that a later run does not encode them again."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from unslant.core.encoders.protocol import Encoder, checked_vectors, search_prefixes
from unslant.core.errors import UnslantError, first_line
from unslant.core.progress import Progress, silent
from unslant.core.vectors import Floats

_STEP = 256  # texts between two commits


class CachedEncoder:
    """Several models may share one file. It holds hashes of the texts, and not the texts."""

    def __init__(self, encoder: Encoder, file: Path, progress: Progress = silent) -> None:
        self.info, self.prefixes = encoder.info, search_prefixes(encoder)
        self._encoder, self._file, self._progress = encoder, file, progress

    def encode(self, texts: Sequence[str]) -> Floats:
        with self._database() as database:
            found = {text: self._stored(database, text) for text in dict.fromkeys(texts)}
            new = sorted((text for text in found if found[text] is None), key=lambda text: len(repr(text)))
            for start in range(0, len(new), _STEP):
                if len(new) > _STEP:  # a caller that asks in small batches shows its own progress
                    self._progress("Encoding", start, len(new))
                batch = new[start : start + _STEP]
                vectors = checked_vectors(self._encoder, batch).astype("<f4")
                found.update(zip(batch, map(np.ndarray.tobytes, vectors), strict=True))
                with database:
                    rows = [(self._key(text), found[text]) for text in batch]
                    database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
        data = bytearray().join(found[text] or b"" for text in texts)
        return np.frombuffer(data, dtype="<f4").reshape(len(texts), self.info.width)

    def _key(self, text: str) -> bytes:
        info = self.info
        model = info.weights or (info.model, info.revision)
        return hashlib.sha256(ascii((model, info.pooling, info.width, text)).encode()).digest()[:16]

    def _stored(self, database: sqlite3.Connection, text: str) -> bytes | None:
        row = database.execute("SELECT vector FROM vectors WHERE key = ?", (self._key(text),)).fetchone()
        return row[0] if row else None

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._file, timeout=60)) as database:
                database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
                yield database
        except sqlite3.Error as error:
            raise UnslantError(
                f"the cache of vectors {self._file} cannot be used ({first_line(error)}). "
                "Free some space, or delete it if it is damaged."
            ) from error
