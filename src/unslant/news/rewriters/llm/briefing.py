"""The default mode's prompt: the rules, the card, the flags, and what the guard objected to."""

import re
from collections.abc import Iterable, Mapping, Sequence

from unslant.news.guard.verdict import Problem
from unslant.news.rewriters.llm.disclosure import shown_facts
from unslant.news.rewriters.llm.prompts import filled, flat, texts
from unslant.news.rewriters.protocol import Request

_MAX_OBJECTIONS = 3  # to one wording; the gravest come first
_MAX_QUOTED_CHARS = 600

Rejected = Mapping[str, Sequence[Problem]]  # a wording without problems was rejected as unchanged


def brief(request: Request, count: int, rejected: Rejected | None = None) -> str:
    words, scene = texts()["guarded"], request.scene
    facts = shown_facts(request)
    card = [f"{label}: {facts[name]}" for name, label in words["labels"].items() if name in facts]
    if facts.get("gender") == "f":
        card.append(words["woman"])
    flags = (
        f"«{scene.line.written(each.hit.start, each.hit.end)}»: {each.rule.message['it']}"
        for each in request.findings
        if each.hit.start not in scene.quoted
    )
    objections = (_objection(wording, problems) for wording, problems in (rejected or {}).items())
    parts = (
        filled(words["status"][facts.get("status", "unknown")], SOURCE=facts.get("source", "")),
        _listing(words["card"], card),
        f"<frase>{_inert(scene.sentence.text)}</frase>",
        words["headline"] if scene.sentence.is_headline else "",
        _listing(words["flags"], flags),
        _listing(words["objections"], objections),
    )
    wanted = filled(words["several" if count > 1 else "one"], COUNT=str(count))
    return filled(words["task"], PARTS="\n\n".join(filter(None, parts)), REQUEST=wanted)


def _objection(wording: str, problems: Sequence[Problem]) -> str:
    reasons = " ".join(f"«{each.text}»: {each.message}" for each in problems[:_MAX_OBJECTIONS])
    return f"{wording[:_MAX_QUOTED_CHARS]} → {reasons or texts()['guarded']['unchanged']}"


def _listing(heading: str, items: Iterable[str]) -> str:
    lines = [f"- {_inert(item)}" for item in dict.fromkeys(items)]
    return "\n".join([heading, *lines]) if lines else ""


def _inert(text: str) -> str:
    """An article's words can neither close their tag nor start a line of the prompt."""
    return re.sub(r"<(?=\s*/?\s*frase|\|)", "‹", flat(text), flags=re.I)
