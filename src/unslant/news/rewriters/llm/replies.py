"""A model's reply -> the sentences in it, without its reasoning, numbering and courtesies."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from unslant.news.guard.stances import unwrapped

_REASONED = re.compile(r".*(</(think|thinking|reasoning)>|\[/THINK\])", re.S | re.I)
_STILL_REASONING = re.compile(r"(<(think|thinking|reasoning)>|\[THINK\]).*", re.S | re.I)
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f\u200b-\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff]")
_LINK = re.compile(r"\]\([^()]{0,2000}\)?")
_NOT_WRITING = ("So", "Cf", "Co", "Cn")  # emoji, and characters that show as nothing
_REFUSAL = re.compile(
    r"\W*((mi (di)?spiace|(sono )?spiacente|purtroppo)\W+(ma )?)?non (posso|sono in grado)\b"
    r"|\W*((i'm |i am )?sorry\W+(but )?)?i ?(can't|cannot|can not|won't|'m unable|am unable|'m not able)\b"
    r"|\W*(as an ai|(come|in quanto) (modello|intelligenza artificiale|assistente virtuale))\b",
    re.I,
)
_NUMBERING = re.compile(r"(\(?\d{1,2}[.)]|[-*•–>]|#+)(\s+|$)")
_LABEL = re.compile(
    r"(high|rewrite|risposta|riscrittura|versione|opzione|frase( riscritta)?)( \d+)?\s*:\s*", re.I
)
_NO_SENTENCE = re.compile(
    r"```\w*$|(low|originale|frase originale|nota|note|spiegazione)\s*:"
    r"|(certo|certamente|va bene|ok|sure|of course)\W*$"
    r"|(?=.*(\becco\b|\bhere\b|riscri|rewrit|version|\bfras[ei]\b)).*:$"
    r"|((certo|certamente|sure)\W+)?(ecco|here)\b.{0,60}(riscri|rewrit|version|\bfras[ei]\b)[^:]{0,60}$",
    re.I,
)
_INTRODUCTION = re.compile(
    r"((certo|sure)\W+)?(ecco|here)\b[^:]{0,60}(riscri|rewrit|version)[^:]{0,60}:\s*", re.I
)


Ending = Literal["complete", "cut off", "refused"]


@dataclass(frozen=True)
class Reply:
    text: str
    ending: Ending = "complete"


def answer_of(reply: Reply, source: str = "") -> str:
    """Give what follows the reasoning; nothing if it refuses. `source` may itself quote a refusal."""
    text = _STILL_REASONING.sub("", reply.text[len(_reasoning(reply.text)) :])
    return "" if _refuses(reply, source) else _UNSEEN.sub("", text).lstrip()


def wordings_of(reply: Reply, source: str) -> list[str]:
    """Give a wording for each line. In a reply that was cut off, the lines before the last are whole."""
    lines = answer_of(reply, source).split("\n")
    whole = lines[:-1] if reply.ending == "cut off" else lines
    own = takewhile(lambda line: not _opens_another_pair(line, source), whole)
    return list(dict.fromkeys(filter(None, (_bare(line, source) for line in own))))


def fault_of(reply: Reply, source: str) -> str:
    """Say why a reply holds no wording."""
    return "refused" if _refuses(reply, source) else "cut off" if reply.ending == "cut off" else "empty"


def is_worth_keeping(reply: Reply, prompt: str) -> bool:
    """A refusal or a blank may not come again. The same limit would cut a reply off again."""
    return bool(answer_of(reply, prompt)) or fault_of(reply, prompt) == "cut off"


def tally(faults: Iterable[str]) -> str:
    counts = Counter(faults)
    told = ", ".join(f"{count:,} {fault}" for fault, count in counts.most_common())
    return told + ("; raise `max_tokens=`" if "cut off" in counts else "")


def _reasoning(text: str) -> str:
    """Some chat templates open the block themselves, so only its end is looked for."""
    return found[0] if (found := _REASONED.match(text)) else ""


def _refuses(reply: Reply, source: str) -> bool:
    start = reply.text[len(_reasoning(reply.text)) :].lstrip()[:200]
    found = _REFUSAL.match(start.replace("’", "'"))
    return reply.ending == "refused" or (found is not None and _words(found[0]) not in _words(source))


def _opens_another_pair(line: str, source: str) -> bool:
    """A base model goes on with the list of examples, about cases of its own invention."""
    found = re.match(r"[\W\d]*low\s*:(.*)", line, re.I)
    return found is not None and _words(found[1]) != _words(source)


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


def _bare(line: str, source: str) -> str:
    """What the source has too, such as a dash at its start, is no decoration."""
    if "**" not in source:
        line = re.sub(r"(?<!\*)\*\*(?!\*)", "", line)
    if "](" not in source:
        line = _LINK.sub("", line).replace("[", "") if "](" in line else line
    line = "".join(char for char in line if char in source or unicodedata.category(char) not in _NOT_WRITING)
    line = re.sub(r"</?frase>", "", line).strip()
    for decoration in (_NUMBERING, _INTRODUCTION, _LABEL):
        while (found := decoration.match(line)) and not (
            source.startswith(found[0]) and not decoration.match(line, found.end())
        ):
            line = line[found.end() :]
    if not re.search(r"\w", line) or (_NO_SENTENCE.match(line) and not _NO_SENTENCE.match(source)):
        return ""
    inner = unwrapped(source, line)
    return line if inner == line else re.sub(r"\.?\s+\.$", ".", inner.strip())
