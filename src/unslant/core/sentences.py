"""Sentence boundaries, as offsets into the original text."""

import re
from collections.abc import Collection, Iterator

# The look-behind keeps a long run of stops from being scanned again from each of them.
_END = re.compile(r"""(?<![.!?…])([.!?…]++)["'”’»)\]]*+\s++(?=([(\[{<]|["'“‘«]{0,3}\w))""")
_LAST_WORD = re.compile(r"([\w.]+) ?$")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]|[A-HJ-Z]")


def capitalised_spans(text: str, abbreviations: Collection[str]) -> Iterator[tuple[int, int]]:
    """Yield (start, end) of each sentence. `abbreviations` are in lower case, without the stop."""
    has_case = not text.islower()
    start = len(text) - len(text.lstrip())
    for match in _END.finditer(text):
        stops, following = match.groups()
        if following.islower() and (has_case or stops != "."):
            continue
        word = _LAST_WORD.search(text, max(start, match.start() - 20), match.start())
        if stops == "." and word and (word[1].lower() in abbreviations or _INITIALS.fullmatch(word[1])):
            continue
        yield start, match.start() + len(match[0].rstrip())
        start = match.end()
    if start < (end := len(text.rstrip())):
        yield start, end
