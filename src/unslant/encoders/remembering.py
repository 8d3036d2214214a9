"""An encoder that encodes no text twice, for work that returns to the same texts."""

from collections.abc import Iterable, Sequence

import numpy as np

from unslant.core.progress import Progress, silent
from unslant.core.vectors import Floats
from unslant.encoders.protocol import Encoder, unit_vectors
from unslant.encoders.roles import for_role
from unslant.encoders.window import window_of

_STEP = 256


class RememberingEncoder:
    """Keeps every vector, at length 1, for as long as it lives."""

    def __init__(self, encoder: Encoder) -> None:
        self.info, self.window = encoder.info, window_of(encoder)
        self.encoder = encoder
        self._known: dict[str, Floats] = {}
        self._roles: dict[str, RememberingEncoder] = {}

    @classmethod
    def of(cls, encoder: Encoder) -> "RememberingEncoder":
        return encoder if isinstance(encoder, cls) else cls(encoder)

    def for_role(self, role: str) -> "RememberingEncoder":
        if role not in self._roles:
            own = for_role(self.encoder, role)
            self._roles[role] = self if own is self.encoder else RememberingEncoder(own)
        return self._roles[role]

    def prepare(self, texts: Iterable[str], stage: str = "Encoding", progress: Progress = silent) -> None:
        new = sorted(set(texts) - self._known.keys(), key=lambda text: (len(text), text))
        for start in range(0, len(new), _STEP):
            progress(stage, start, len(new))
            batch = new[start : start + _STEP]
            self._known.update(zip(batch, unit_vectors(self.encoder, batch), strict=True))

    def encode(self, texts: Sequence[str]) -> Floats:
        self.prepare(texts)
        return np.array([self._known[text] for text in texts]).reshape(len(texts), self.info.width)
