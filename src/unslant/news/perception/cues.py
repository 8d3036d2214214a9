"""Constructions and words that show or hide the perpetrator, counted by patterns over token keys."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from importlib.resources import files

import numpy as np

from unslant.core.vectors import Floats


class Cues:
    def __init__(self, patterns: Mapping[str, str]) -> None:
        self.patterns = dict(sorted(patterns.items()))
        self._compiled = [re.compile(rf"(?<!\S)(?:{pattern})(?!\S)") for pattern in self.patterns.values()]

    def __len__(self) -> int:
        return len(self.patterns)

    def find(self, sentences: Sequence[Sequence[str]]) -> Floats:
        """A row per sentence, given as token keys: 1 for each cue that occurs in it."""
        found = [[bool(cue.search(line)) for cue in self._compiled] for line in map(" ".join, sentences)]
        return np.array(found, dtype=np.float32).reshape(len(sentences), len(self))


def built_in_cues() -> Cues:
    document = tomllib.loads(files(__package__).joinpath("data/cues.toml").read_text(encoding="utf-8"))

    def expand(pattern: str) -> str:
        one_line = re.sub(r"\n\s*", "", pattern)
        return re.sub(r"<(\w+)>", lambda name: f"(?:{expand(document['words'][name[1]])})", one_line)

    return Cues({name: expand(pattern) for name, pattern in document["cues"].items()})
