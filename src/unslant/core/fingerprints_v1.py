"""Version 1 of the fingerprint: a hash of Python literals, in which a record is spelt `Name(field=value)`.

The first release's checkpoints have it. So do the hashes that must stay comparable between releases: an
audit's signature, a lexicon's hash, a shard's entry in its manifest, and the seeds of dropout.
The names below belong to that format, and stay as they are when a class or a field is renamed.
"""

import hashlib
import json
from dataclasses import dataclass

_FIELDS = {
    "Lesson": "texts targets lengths origin",
    "Training": "mode epochs batch_size learning_rate max_tokens logit_scale seed",
    "FitInfo": "method k lexicon lexicon_hash groups corpus mixed seed tuples all_templates "
    "agreement unslant",
    "Lexicon": "name groups words names language targets_only nouns also_surnames keep only",
    "OnlyRule": "words before after except_as",
    "ScoredPairs": "name first second scores",
    "Topic": "queries documents",
}


@dataclass(frozen=True)
class Record:
    """The values of one of the records above, in its order. Further values count unless they are empty."""

    name: str
    values: tuple[object, ...]

    def __repr__(self) -> str:
        fields = _FIELDS[self.name].split()
        named = [f"{field}={value!r}" for field, value in zip(fields, self.values, strict=False)]
        further = [f"{at}={value!r}" for at, value in enumerate(self.values[len(fields) :]) if value]
        return f"{self.name}({', '.join(named + further)})"


def fingerprint_v1(*parts: object) -> str:
    """Hash plain data and `Record`s. A list and a tuple of the same items differ."""
    return literal_hash(parts)


def literal_hash(value: object) -> str:
    json.dumps(value, default=_values)
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _values(record: object) -> object:
    if not isinstance(record, Record):
        raise TypeError(f"a fingerprint takes plain data, not {type(record).__name__}")
    return record.values
