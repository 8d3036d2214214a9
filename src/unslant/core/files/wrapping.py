"""Hard-wrapped text -> its paragraphs. A file with a text on each line stays as it is."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise, takewhile

from unslant.core.files.table_formats import SAMPLE_LINES

_WIDTHS = range(20, 141)
_FULL = 0.75  # of the width: people wrap less evenly than programs
_MOST_LINES = 100  # in a paragraph, which then ends at the next stop
_SENTENCE_LINES = 10
_STOP = re.compile(r"""[.!?…]["'”’»)\]]*$""")
_ANY_STOP = re.compile(r"""[.!?…]["'”’»)\]]*(?: |$)""")
_ITEM = re.compile(r"(?:[-*•#>|]+|\d+[.)]) ")


def unwrapped(lines: Iterable[str]) -> Iterator[str]:
    """Stream the lines that hold text, stripped, and joined where a break only wraps a paragraph."""
    stripped = (line.strip() for line in lines)
    sample = list(islice(stripped, SAMPLE_LINES))
    if not (width := _wrap_width(sample)):
        yield from filter(None, chain(sample, stripped))
        return
    parts: list[str] = []
    for line, following in pairwise(chain(sample, stripped, [""])):
        if not line:
            continue
        ends = _STOP.search(line)
        goes_on = _is_full(line, following, width) or (not ends and following[:1].islower())
        is_long = len(parts) >= (_MOST_LINES if ends else 2 * _MOST_LINES)
        if following and goes_on and not is_long and not _ITEM.match(following):
            parts.append(line if re.search(r"\w-$", line[-2:]) else f"{line} ")
        else:
            yield "".join([*parts, line])
            parts = []


def _wrap_width(lines: Sequence[str]) -> int | None:
    """The width at which these lines were wrapped, if they show that they were."""
    breaks = [at for at in range(len(lines) - 1) if lines[at] and lines[at + 1]]
    breaks = [at for at in breaks if not _ITEM.match(lines[at + 1])]
    unfinished = [at for at in breaks if not _STOP.search(lines[at])]
    if 3 * len(unfinished) <= len(breaks):
        return None
    lengths = sorted(len(lines[at]) for at in unfinished)
    width = lengths[len(lengths) * 9 // 10]  # a long address is no sign of the width

    def runs_on(at: int) -> bool:
        """Into a sentence that soon ends, unlike a list of queries."""
        rest = " ".join(takewhile(bool, lines[at + 1 : at + _SENTENCE_LINES]))
        return _is_full(lines[at], rest, width) and rest[0].islower() and bool(_ANY_STOP.search(rest))

    running = sum(map(runs_on, unfinished))
    # Where a capital opens every line, or none, the line is the unit.
    openings = [
        line for before, line in pairwise(["", *lines]) if line and (not before or _STOP.search(before))
    ]
    has_capitals = 2 * sum(line[0].islower() for line in openings) < len(openings)
    return width if width in _WIDTHS and has_capitals and 2 * running >= len(unfinished) else None


def _is_full(line: str, following: str, width: int) -> bool:
    return len(line) + 1 + len(following.partition(" ")[0]) > _FULL * width
