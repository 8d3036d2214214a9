"""The paper's kind of prompt: a text with a place for the sentence, and perhaps one for examples."""

import json
import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from unslant.core.atomic import StrPath, write_file
from unslant.core.bundled import bundled
from unslant.core.errors import UnslantError, newer_format, unknown_choice, warn
from unslant.core.files.structured import read_document, whole_text
from unslant.core.files.text import format_suffix, read_lines
from unslant.news.examples import Pair, read_pairs
from unslant.news.rewriters.llm.replies import Reply

GUARDED = "guarded"
NAMES = (GUARDED, "naive-zero", "naive-few")
SHOTS = 10
_SENTENCE, _EXAMPLES = "[[TEST_SAMPLE]]", "[[EXAMPLES]]"
_END_MARK = re.compile(r"\*{5,}")

FORMAT, VERSION = "unslant.prompt", 1
_REMEDY = "Make one with `unslant study prompt`."


@dataclass(frozen=True)
class Prompt:
    name: str
    template: str
    pairs: tuple[Pair, ...] = ()  # in the order in which they are drawn

    def about(self, sentence: str) -> str:
        """Write the prompt for a sentence, which is never shown its own answer."""
        shown = [pair for pair in self.pairs if flat(pair.low) != flat(sentence)][:SHOTS]
        return filled(self.template, TEST_SAMPLE=flat(sentence), EXAMPLES=as_examples(shown))

    def until_its_mark(self, reply: Reply) -> Reply:
        """The authors' naive prompts close a sentence with a row of asterisks, and so does the model."""
        has_mark = _END_MARK.search(self.template)
        return replace(reply, text=_END_MARK.sub("\n", reply.text)) if has_mark else reply


def load_prompt(
    prompt: StrPath, examples: StrPath | Sequence[Pair] | None = None, seed: int = 0
) -> Prompt | None:
    """Load a prompt for `LlmRewriter`. It gives None for `guarded`, which has no template.

    Args:
        prompt: `guarded`, `naive-zero` or `naive-few`; a saved prompt; or a text file with `[[TEST_SAMPLE]]`.
        examples: Pairs, or a table of them, for a prompt that shows ten.
        seed: Of the draw of those ten.
    """
    name, template = _named_template(prompt)
    if _EXAMPLES not in template:
        if examples is not None:
            remedy = "Drop `examples=`, or use `prompt='naive-few'`."
            raise UnslantError(f"the prompt {name} has no place for examples. {remedy}")
        return Prompt(name, template) if template else None
    if examples is None:
        raise UnslantError(f"the prompt {name} needs `examples=`. Give a table from `unslant study pairs`.")
    pairs = drawn(examples if isinstance(examples, list | tuple) else read_pairs(str(examples)), seed)
    if len(pairs) < SHOTS:
        warn(f"the examples hold {len(pairs)} different sentences; the paper shows the model {SHOTS}.")
    return Prompt(name, template, tuple(pairs[: SHOTS + 1]))


def drawn(pairs: Sequence[Pair], seed: int) -> list[Pair]:
    """Shuffle, and keep each low sentence once: a table of all pairs repeats one many times."""
    if not pairs:
        raise UnslantError("there are no pairs to learn from. Make some with `unslant study pairs`.")
    shuffled = random.Random(seed).sample(list(pairs), len(pairs))
    return list({flat(pair.low): pair for pair in shuffled}.values())


def iterative_template(definition: str, examples: Iterable[Pair] = ()) -> str:
    parts = (definition.strip(), as_examples(examples), texts()["iterative"]["question"])
    return "\n\n".join(filter(None, parts))


def as_examples(pairs: Iterable[Pair]) -> str:
    return "\n\n".join(f"Low: {flat(pair.low)}\nHigh: {flat(pair.high)}" for pair in pairs)


def filled(template: str, **values: str) -> str:
    """Fill the markers in one pass, so that a marker inside a user's sentence stays as it is."""
    return re.sub(r"\[\[(\w+)\]\]", lambda marker: values.get(marker[1], marker[0]), template)


def flat(text: str) -> str:
    return re.sub(r"[ \t]*[\r\n][ \t\r\n]*", " ", text).strip()


def texts() -> dict[str, Any]:
    return bundled(__file__, "prompts")


def _named_template(prompt: StrPath) -> tuple[str, str]:
    if prompt in NAMES:
        return str(prompt), "" if prompt == GUARDED else texts()["naive"][prompt]
    if re.fullmatch(r"[\w-]{0,100}", str(prompt)) and not Path(prompt).is_file():
        raise unknown_choice("prompt", str(prompt), (*NAMES, "a file's path"))
    if format_suffix(prompt) == ".json":
        saved = SavedPrompt.load(prompt)
        return Path(prompt).stem, iterative_template(saved.definition, saved.examples)
    template = whole_text(read_lines(prompt), str(prompt))
    if _SENTENCE not in template:
        raise UnslantError(f"{prompt} has no {_SENTENCE}. Write that where the sentence belongs.")
    return Path(prompt).stem, template


@dataclass(frozen=True)
class SavedPrompt:
    """The file that `unslant study prompt` writes: a definition of the task, and the picked examples."""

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
                raise newer_format(path, version, VERSION)
            case {"format_version": int(), "definition": str(definition), "examples": list(examples)}:
                pairs = tuple(_pair(each, f"{path}, example {at}") for at, each in enumerate(examples, 1))
                return cls(definition, pairs, document.get("fitted_on") or {})
        raise UnslantError(f"{path} is damaged: it needs format_version, definition and examples. {_REMEDY}")


def _pair(example: Any, place: str) -> Pair:
    match example:
        case {"low": str(low), "high": str(high)} if low.strip() and high.strip():
            return Pair(low, high)
    raise UnslantError(f"{place}: it needs a low and a high sentence. Fill them in, or delete it.")
