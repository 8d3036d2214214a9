"""Questions and conflicts, in the user's language."""

import tomllib
from functools import cache
from pathlib import Path
from textwrap import shorten
from typing import Any

from unslant.news.results import Conflict
from unslant.news.scenes.scene import Scene

_QUOTED_CHARS = 120


def question_on(scene: Scene, language: str) -> str:
    """What the user must confirm before a wording of this sentence adds the perpetrator."""
    case, thread, words = scene.case, scene.thread, _messages()["question"]
    can_name_her = case.victims and thread.names.secret.isdisjoint(case.victims)
    has_died = case.outcome == "unexplained" or (
        not case.outcome and scene.line.has("@dies|@lifeless|@death")
    )
    event = "killing" if case.outcome == "killed" else "death" if has_died else "violence"
    her = words["and"][language].join(case.victims)
    question: str = words[event if can_name_her else "unnamed"][language].format(her=her)
    if thread.doubt is None:
        return question
    quoted = shorten(thread.doubt, _QUOTED_CHARS, placeholder="…").replace("«", "“").replace("»", "”")
    return f"{question} {words['doubt'][language].format(text=quoted)}"


def conflicts_of(scene: Scene, language: str) -> tuple[Conflict, ...]:
    return tuple(
        Conflict(key, sentence, _messages()[key][value][language])
        for key, value, sentence in scene.thread.conflicts
    )


@cache
def _messages() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).with_name("data") / "messages.toml").read_text(encoding="utf-8"))
