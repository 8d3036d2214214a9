"""The file that `unslant study prompt` writes: a definition of the task, and the picked examples."""

import json
from dataclasses import dataclass, field
from typing import Any, Self

from unslant.core.atomic import StrPath, write_file
from unslant.core.errors import UnslantError
from unslant.core.files.documents import read_document
from unslant.news.examples import Pair

FORMAT, VERSION = "unslant.prompt", 1
_REMEDY = "Make one with `unslant study prompt`."


@dataclass(frozen=True)
class SavedPrompt:
    definition: str
    examples: tuple[Pair, ...]
    fitted_on: dict[str, Any] = field(default_factory=dict)

    def save(self, path: StrPath, *, force: bool = False) -> None:
        document = {
            "format": FORMAT,
            "format_version": VERSION,
            "definition": self.definition,
            "examples": [{"low": pair.low, "high": pair.high} for pair in self.examples],
            "fitted_on": self.fitted_on,
        }
        text = json.dumps(document, ensure_ascii=False, indent=2) + "\n"
        write_file(path, text.encode(errors="replace"), force=force)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        document = read_document(path)
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise UnslantError(f"{path} is not an unslant prompt file. {_REMEDY}")
        match document:
            case {"format_version": int(version)} if version > VERSION:
                raise UnslantError(
                    f"{path} has format version {version}, from a newer unslant; "
                    f"this one reads up to version {VERSION}. Upgrade unslant."
                )
            case {"format_version": int(), "definition": str(definition), "examples": list(examples)}:
                pairs = tuple(_pair(each, f"{path}, example {at}") for at, each in enumerate(examples, 1))
                return cls(definition, pairs, document.get("fitted_on") or {})
        raise UnslantError(f"{path} is damaged: it needs format_version, definition and examples. {_REMEDY}")


def _pair(example: Any, place: str) -> Pair:
    match example:
        case {"low": str(low), "high": str(high)} if low.strip() and high.strip():
            return Pair(low, high)
    raise UnslantError(f"{place}: it needs a low and a high sentence. Fill them in, or delete it.")
