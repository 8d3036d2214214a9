"""A sentence cut into stretches: what a rewrite keeps, drops and adds, and what is flagged."""

import re
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal, NamedTuple

from unslant.news.results import ReviewedSentence

_WORDS = re.compile(r"\w+['’]?|\s+|[^\w\s]")


class Stretch(NamedTuple):
    kind: Literal["kept", "removed", "added", "flagged"]
    text: str


def changes(source: str, rewrite: str) -> list[Stretch]:
    """All but the added stretches spell `source`; all but the removed ones spell `rewrite`."""
    old, new = _WORDS.findall(source), _WORDS.findall(rewrite)
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    stretches: list[Stretch] = []
    old_at = new_at = 0
    for old_start, new_start, size in blocks:
        kept = "".join(old[old_start : old_start + size])
        if kept.isspace():  # a shared space would cut one change into confetti
            continue
        stretches += [
            Stretch("removed", "".join(old[old_at:old_start])),
            Stretch("added", "".join(new[new_at:new_start])),
            Stretch("kept", kept),
        ]
        old_at, new_at = old_start + size, new_start + size
    return [stretch for stretch in stretches if stretch.text]


def flagged(sentence: ReviewedSentence) -> list[Stretch]:
    marked = {at - sentence.start for flag in sentence.flags for at in range(flag.start, flag.end)}
    return [
        Stretch("flagged" if is_marked else "kept", "".join(char for _, char in chars))
        for is_marked, chars in groupby(enumerate(sentence.text), key=lambda pair: pair[0] in marked)
    ]
