"""The formatted paragraphs of a Word file or a web page -> an article's text and blocks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby, takewhile
from typing import NamedTuple

from unslant.news.reading.blocks import Block, BlockKind, check_length
from unslant.news.reading.mending import CUT, closed_up, dehyphenated, edit_blocks, without_prompts
from unslant.news.reading.plain import HAS_WORD, plain_blocks, trimmed
from unslant.news.reading.subheads import with_subheads

GAP = "\n\n"
# The names of Word's styles and of HTML's classes, in lower case and with spaces between their words.
HEADLINE_STYLE = re.compile(
    r"(?:sub ?)?(?:title|head(?:ing|line))|(?:sub|cross) ?head|(?:sotto|inter)?titol(?:o|etto|ino)"
    r"|intestazione \d|occhiello|catenaccio"
)
QUOTATION_STYLE = re.compile(r"quot(?:e|ation)|citazione|block text")

_LARGER = 1.15  # times the size of the body's type
_BREAK = re.compile(f"(?<![-‐\xad¬]){GAP}")  # one after a hyphen goes when the word is joined
_SPACES = re.compile(" {2,}")


class Run(NamedTuple):
    text: str
    is_bold: bool = False
    size: float = 12  # points


@dataclass(frozen=True)
class Paragraph:
    runs: Sequence[Run]
    kind: BlockKind = "body"
    is_item: bool = False  # of a list or a table, where a line without a full stop is no subhead
    is_title: bool = False  # the file's, to be used only if the text has no headline of its own

    @cached_property
    def text(self) -> str:
        return "\n".join(text for line in _lines(self.runs) if (text := _text(line)))


def assemble(paragraphs: Sequence[Paragraph], name: str) -> tuple[str, tuple[Block, ...]]:
    """The text of `paragraphs` in their order, and its blocks. `name` is the file's, for messages."""
    own = [paragraph for paragraph in paragraphs if not paragraph.is_title]
    text, blocks = _assemble(own, name)
    if len(own) < len(paragraphs) and blocks and blocks[0].kind != "headline":
        return _assemble(paragraphs, name)
    return text, blocks


def _assemble(paragraphs: Sequence[Paragraph], name: str) -> tuple[str, tuple[Block, ...]]:
    sizes: Counter[float] = Counter()
    for run in (run for paragraph in paragraphs if paragraph.kind == "body" for run in paragraph.runs):
        sizes[run.size] += len(run.text)
    large = _LARGER * max(sizes, key=sizes.__getitem__, default=0)
    parts: list[str] = []
    blocks: list[Block] = []
    bold: dict[int, int] = {}
    start = 0
    # Unstyled paragraphs are read together, as plain text: each line of a pasted PDF is a paragraph.
    for is_plain, group in groupby(paragraphs, lambda each: each.kind == "body" and not each.is_item):
        members = list(group)
        for stretch in [members] if is_plain else [[each] for each in members]:
            if not (text := GAP.join(filter(None, (each.text for each in stretch)))):
                continue
            if is_plain:  # with a space for each paragraph break that falls in mid-sentence
                text, own = edit_blocks(text, plain_blocks(text), partial(_BREAK.sub, " "))
            else:
                own = (Block(*trimmed(text, 0, len(text)), stretch[0].kind),)
            blocks += [replace(block, start=block.start + start, end=block.end + start) for block in own]
            bold |= {start + first: start + last for first, last in _bold_openings(text, stretch, large)}
            parts.append(text)
            check_length(start + len(text), name)
            start += len(text) + len(GAP)
    text = GAP.join(parts)
    return dehyphenated(text, with_subheads(text, blocks, bold))


def _bold_openings(text: str, paragraphs: Sequence[Paragraph], large: float) -> Iterator[tuple[int, int]]:
    """Where in `text` the lines of `paragraphs` open in bold, or in type of at least the size `large`."""
    position = 0
    for line in (line for paragraph in paragraphs for line in _lines(paragraph.runs)):
        whole = _text(line)
        start = text.index(whole, position)
        runs = takewhile(lambda run: run.is_bold or run.size >= large or not HAS_WORD.search(run.text), line)
        opening = _text(list(runs)).rstrip(' -–—«“"')
        if HAS_WORD.search(opening) and whole.startswith(opening):
            yield start, start + len(opening)
        position = start + len(whole)


def _lines(runs: Sequence[Run]) -> list[list[Run]]:
    lines: list[list[Run]] = [[]]
    for run in runs:
        first, *others = (run._replace(text=text) for text in run.text.split("\n"))
        lines[-1].append(first)
        lines += [[other] for other in others]
    return lines


def _text(line: Sequence[Run]) -> str:
    text = without_prompts(_SPACES.sub(" ", "".join(run.text for run in line)))
    return (closed_up(text) if CUT in text else text).strip()
