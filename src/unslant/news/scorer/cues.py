"""Constructions and words that show or hide the perpetrator, found by patterns over token keys."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from importlib.resources import files

import numpy as np

from unslant.core.vectors import Floats


class Cues:
    """`lookalikes` maps a word to a pattern that is read as that word, so that it sets off no other cue."""

    def __init__(self, patterns: Mapping[str, str], lookalikes: Mapping[str, str]) -> None:
        self.patterns = dict(sorted(patterns.items()))
        self.lookalikes = dict(sorted(lookalikes.items()))
        self._cues = [_whole_tokens(pattern) for pattern in self.patterns.values()]
        self._lookalikes = {word: _whole_tokens(pattern) for word, pattern in self.lookalikes.items()}

    def find(self, sentences: Sequence[Sequence[str]]) -> Floats:
        """A row per sentence, given as token keys: 1 for each cue that occurs in it."""
        found = [[bool(cue.search(line)) for cue in self._cues] for line in map(self._line, sentences)]
        return np.array(found, dtype=np.float32).reshape(len(sentences), len(self._cues))

    def _line(self, keys: Sequence[str]) -> str:
        line = " ".join(keys)
        for word, lookalike in self._lookalikes.items():
            line = lookalike.sub(word, line)
        return line


def built_in_cues() -> Cues:
    document = tomllib.loads(files(__package__).joinpath("data/cues.toml").read_text(encoding="utf-8"))

    def expand(pattern: str) -> str:
        one_line = re.sub(r"\n\s*", "", pattern)
        return re.sub(r"<(\w+)>", lambda name: f"(?:{expand(document['words'][name[1]])})", one_line)

    def table(name: str) -> dict[str, str]:
        return {key: expand(pattern) for key, pattern in document[name].items()}

    return Cues(table("cues"), table("lookalikes"))


def _whole_tokens(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")
