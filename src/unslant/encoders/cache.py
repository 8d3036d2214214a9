"""Vectors kept in memory or on disk, so that no text is encoded, or paid for, twice."""

import hashlib
import sqlite3
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, first_line
from unslant.core.progress import Progress, silent
from unslant.core.vectors import Floats, unit
from unslant.encoders.protocol import PROBES, Encoder, checked_vectors, for_role, same_vectors, window_of

CACHE_FILE = "vectors.sqlite"
_STEP = 256  # texts between two reports of progress, or two commits

Fetch = Callable[[list[str]], dict[str, Floats]]


class CachedEncoder:
    """An encoder that keeps every vector, at length 1, for as long as it lives, and in `folder` for later."""

    def __init__(self, encoder: Encoder, folder: StrPath | None = None) -> None:
        self.encoder, self.info, self.window = encoder, encoder.info, window_of(encoder)
        model = self.info.weights or (self.info.model, self.info.revision)
        self._disk = VectorCache(folder, (model, self.info.pooling, self.info.width)) if folder else None
        self._known: dict[str, Floats] = {}
        self._roles: dict[str, CachedEncoder] = {}

    @classmethod
    def of(cls, encoder: Encoder) -> "CachedEncoder":
        return encoder if isinstance(encoder, cls) else cls(encoder)

    def for_role(self, role: str) -> "CachedEncoder":
        if role not in self._roles:
            own = for_role(self.encoder, role)
            self._roles[role] = self if own is self.encoder else CachedEncoder(own)
        return self._roles[role]

    def prepare(self, texts: Iterable[str], stage: str = "Encoding", progress: Progress = silent) -> None:
        """Encode ahead, in large batches of like lengths."""
        new = sorted(set(texts) - self._known.keys(), key=lambda text: (len(text), text))
        for start in range(0, len(new), _STEP):
            progress(stage, start, len(new))
            batch = new[start : start + _STEP]
            self._known.update(zip(batch, unit(self._vectors(batch)), strict=True))

    def encode(self, texts: Sequence[str]) -> Floats:
        self.prepare(texts)
        return np.array([self._known[text] for text in texts]).reshape(len(texts), self.info.width)

    def _vectors(self, texts: list[str]) -> Floats:
        if self._disk is None:
            return checked_vectors(self.encoder, texts)
        found = self._disk.read(texts)
        if new := [text for text in texts if text not in found]:
            # Rounded as on disk, so that a resumed run gives the same figures.
            fresh = dict(zip(new, checked_vectors(self.encoder, new).astype(np.float32), strict=True))
            self._disk.write(fresh)
            found |= fresh
        return np.array([found[text] for text in texts], dtype=np.float64)


class VectorCache:
    """Vectors on disk, by a hash of their text. Several models, threads and processes may share a folder.

    `identity` is all, apart from the text, on which a vector depends.
    """

    def __init__(self, folder: StrPath, identity: tuple[object, ...]) -> None:
        self.file, self._identity = Path(folder).expanduser() / CACHE_FILE, identity

    def read(self, texts: Iterable[str]) -> dict[str, Floats]:
        query = "SELECT vector FROM vectors WHERE key = ?"
        with self._database() as database:
            rows = {text: database.execute(query, (self._key(text),)).fetchone() for text in texts}
        found = {text: np.frombuffer(row[0], dtype="<f4") for text, row in rows.items() if row}
        return {text: vector for text, vector in found.items() if vector.any()}  # zeros are a failure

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
                database.execute("CREATE TABLE IF NOT EXISTS generations (key BLOB PRIMARY KEY, generation)")
                yield database
        except (sqlite3.Error, OSError) as error:
            raise UnslantError(
                f"the cache of vectors {self.file} cannot be used ({first_line(error)}). "
                "Free some space, check its permissions, or delete it if it is damaged."
            ) from error


class CheckedCache(VectorCache):
    """A cache for a model that is known only by its name, behind which another may come to stand.

    It starts afresh when a vector that `fetch` gives anew is not the stored one.
    """

    def __init__(self, folder: StrPath, identity: tuple[object, ...], fetch: Fetch) -> None:
        super().__init__(folder, identity)
        self._name, self._fetch, self._longest = identity, fetch, max(map(len, PROBES))
        self._name_key = self._key("")
        with self._database() as database:
            query = "SELECT generation FROM generations WHERE key = ?"
            self._identity = (*identity, *(database.execute(query, (self._name_key,)).fetchone() or ()))
        self.probes: dict[str, Floats] = {}
        self.probes = self._renewed(list(PROBES))

    def find(self, texts: Sequence[str]) -> dict[str, Floats]:
        """What is stored, once the longest has been checked: a change of window shows in no short text."""
        found = self.read(texts)
        if len(longest := max(found, key=len, default="")) > self._longest:
            self._longest, before = len(longest), self._identity
            fresh = self._renewed([longest])
            return found if self._identity == before else fresh
        return found

    def _renewed(self, texts: list[str]) -> dict[str, Floats]:
        fresh, stored = self._fetch(texts), self.read(texts)
        if not all(old.shape == fresh[t].shape and same_vectors(old, fresh[t]) for t, old in stored.items()):
            self._identity, stored = (*self._name, generation := uuid.uuid4().hex), {}
            with self._database() as database, database:
                database.execute(
                    "INSERT OR REPLACE INTO generations VALUES (?, ?)", (self._name_key, generation)
                )
            fresh |= self.probes
        self.write(fresh | stored)
        return fresh | stored
