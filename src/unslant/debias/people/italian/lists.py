"""Lists that name everyone already: "uomini e donne", "il padre o la madre", "signore e signori"."""

import re
from collections.abc import Iterator
from itertools import pairwise

from unslant.debias.people.italian.inflection import determiners
from unslant.debias.people.italian.text import Text
from unslant.debias.people.italian.words import is_in
from unslant.debias.people.matcher import Matcher, Mention

_CONJUNCTIONS = ("e", "ed", "o", "od", "oppure", "né", "sia", "che")
_LONGEST_LIST = 20


def inclusive_lists(text: Text, matcher: Matcher, mentions: list[Mention]) -> Iterator[Mention]:
    listed: list[Mention] = []  # those with only commas between them so far
    for left, right in pairwise(mentions):
        between = text.words[left.stop : right.first]
        others = [word for word in between if word not in determiners() and not is_in(word, "prepositions")]
        contrasted = any(
            one.row == other.row and one.group != other.group
            for one in matcher.entries(text.tokens, left)
            for other in matcher.entries(text.tokens, right)
        )
        gap = text.tokens.gap(left.stop)
        is_joined = others == between[:1] and others[0] in _CONJUNCTIONS if others else re.search("[/&]", gap)
        if contrasted and is_joined and text.pause(left.stop) in ("", ","):
            yield from (*listed, left, right)
        listed = [*listed[-_LONGEST_LIST:], left] if contrasted and not others and gap.strip() == "," else []
