"""The word lists of `words.toml`."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class Words:
    leading: frozenset[str]
    closing: frozenset[str]
    final: frozenset[str]
    like_initials: frozenset[str]
    articles: frozenset[str]
    prepositions: frozenset[str]
    conjunctions: frozenset[str]
    subordinators: frozenset[str]
    afterthoughts: frozenset[str]
    auxiliaries: frozenset[str]
    clitics: frozenset[str]
    subjects: frozenset[str]
    openers: frozenset[str]
    unfinished: frozenset[str]
    titles: tuple[list[str], ...]
    finite: re.Pattern[str]
    participle: re.Pattern[str]
    speech: re.Pattern[str]


@cache
def words() -> Words:
    data = tomllib.loads(files(__package__).joinpath("words.toml").read_text(encoding="utf-8"))
    titles = tuple(title.split() for title in data.pop("titles"))
    finite, participle, speech = (
        re.compile(data.pop(key), re.VERBOSE) for key in ("finite", "participle", "speech")
    )
    lists = {key: frozenset(value.split()) for key, value in data.items()}
    lists["openers"] |= lists["articles"]
    for key in ("articles", "prepositions", "conjunctions", "auxiliaries"):
        lists["unfinished"] |= lists[key]
    return Words(**lists, titles=titles, finite=finite, participle=participle, speech=speech)
