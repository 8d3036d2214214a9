"""The 13 questions that readers answered about each sentence (Minnema et al. 2022)."""

import re
from itertools import pairwise

AUTHORS_NAMES = {
    "blame_perpetrator": "B:suspect",
    "blame_victim": "B:victim",
    "blame_object": "B:object",
    "blame_concept": "B:concept",
    "blame_none": "B:none",
    "cause_human": "C:human",
    "cause_object": "C:object",
    "cause_concept": "C:concept",
    "cause_none": "C:none",
    "focus_perpetrator": "F:murderer",
    "focus_victim": "F:victim",
    "focus_object": "F:object",
    "focus_concept": "F:concept",
}
DIMENSIONS = tuple(AUTHORS_NAMES)
MAIN_DIMENSIONS = ("blame_perpetrator", "cause_human", "focus_perpetrator")

_QUESTIONS = {"b": "blame", "c": "cause", "f": "focus"}
_ANSWERS = dict.fromkeys(("assassin", "murderer", "suspect"), "perpetrator")


def dimension_in(name: str) -> str | None:
    """The dimension that a label or a model's name holds: `B:suspect`, `bertino-blame-assassin`."""
    words = re.findall(r"[a-z]+", name.lower())
    pairs = (f"{_QUESTIONS.get(one, one)}_{_ANSWERS.get(two, two)}" for one, two in pairwise(words))
    return next((pair for pair in pairs if pair in DIMENSIONS), None)
