"""Lines of text -> blocks: which line breaks only wrap a paragraph, and which lines are headlines.

Where no style or tag declares a subhead, its type or the way it stands tells. A subhead may open another
story, so missing one is worse than taking a bold line for one.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from unslant.core.files.paragraphs import MAX_HEADLINE_CHARS, BlockKind
from unslant.italian.lexicon import ARTICLES, is_a
from unslant.italian.sentences import OPENERS, STOPS, UNFINISHED, is_finite, is_trailing, may_be_abbreviation
from unslant.italian.tokens import Span, Token, keys, tokenize

_SHORT_HEADLINE_CHARS = 100
HAS_WORD = re.compile(r"[^\W_]")

_WRAP_WIDTHS = range(25, 141)
_FULL = 0.9  # of the width: people and proportional fonts wrap less evenly than programs
_EDGE_CHARS = 60
_LINE = re.compile("([^\r\n\v\f\u2028\u2029]*)(?:\r\n|.|\\Z)", re.DOTALL)
_BULLET = re.compile(r"[•▪◦‣·*]\s+")
_SPACE = re.compile(r"[ \t]")
_OPEN_END = re.compile(r"[\w,\xad-]\s*$")
_INNER_STOP = re.compile(r"\.\s")
_NOTICE = re.compile(r"©?\s*riproduzione riservata\W*(?:copyright.*)?$", re.IGNORECASE)
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+")
_MAX_LABEL_CHARS = 60
_CAPITALS = re.compile(r"(?:(?:IL|LO|LA|I|GLI|LE|UNA?) |(?:L|UN)['’])[A-ZÀ-Ý'’ ,]{2,60}[A-ZÀ-Ý]")
_QUESTION = re.compile(r"\w[^.!?]*\?")
_AFTER_LABEL = re.compile(r"([.:?!]?)\s*+([-–—]?)\s*+(?=[«“\"*]?[A-ZÀ-Ý])")


@dataclass(frozen=True)
class Block:
    """A stretch of an article's text that no sentence runs out of."""

    start: int
    end: int
    kind: BlockKind


@dataclass(frozen=True, slots=True)
class _Line:
    start: int
    end: int
    is_item: bool
    first_word: int  # its length, up to the first space
    head: tuple[Token, ...]
    tail: tuple[Token, ...]

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def last(self) -> str:
        """The key of the last token, looking through closing marks."""
        for token in reversed(self.tail):
            if not is_trailing(token):
                return token.key
        return ""

    @property
    def is_stopped(self) -> bool:
        return self.last in STOPS

    @property
    def is_unfinished(self) -> bool:
        """Whether it cannot be the end of anything."""
        ending = [token.key for token in self.tail[-2:]]
        if len(ending) == 2 and ending[1] == ".":
            return is_a(ending[0], "abbreviations")
        if len(ending) == 2 and self.tail[-1].text in ("-", "‐") and self.tail[-2].is_word:
            return self.tail[-2].end == self.tail[-1].start  # a word cut in two
        return bool(ending) and (ending[-1] in (",", "(") or ending[-1] in UNFINISHED)

    def fills(self, width: float, following: "_Line") -> bool:
        return self.length <= _WRAP_WIDTHS.stop and self.length + 1 + following.first_word > width * _FULL


def plain_blocks(text: str, start: int = 0, end: int | None = None) -> list[Block]:
    paragraphs: list[list[Span]] = [[]]
    for match in _LINE.finditer(text, start, len(text) if end is None else end):
        # A closing mark may be wrapped onto a line of its own; a rule or a row of stars parts paragraphs.
        if HAS_WORD.search(match[1]) or (paragraphs[-1] and 0 < len(match[1].strip(" \t*-_=~#")) < 5):
            paragraphs[-1].append(match.span(1))
        elif paragraphs[-1]:
            paragraphs.append([])
    return paragraph_blocks(text, _rejoined(text, [lines for lines in paragraphs if lines]))


def paragraph_blocks(text: str, paragraphs: Iterable[Sequence[Span]]) -> list[Block]:
    """Part paragraphs into blocks. Each is the spans of lines that have no blank line between them."""
    groups = [lines for spans in paragraphs if (lines := list(_lines(text, spans)))]
    width = _wrap_width(groups)
    blocks = [block for lines in groups for block in _blocks(text, lines, width)]
    return [block for block in blocks if not _ADDRESS.fullmatch(text, block.start, block.end)]


def trimmed(text: str, start: int, end: int) -> Span:
    part = text[start:end]
    start += len(part) - len(part.lstrip().lstrip("\ufeff\u200b").lstrip())
    return start, max(start, end - len(part) + len(part.rstrip()))


def edit_blocks(
    text: str, blocks: Sequence[Block], edit: Callable[[str], str]
) -> tuple[str, tuple[Block, ...]]:
    """Apply `edit` to each block of `text`, and give the new text and the blocks in their new places."""
    parts, mended = [], []
    position = removed = 0
    for block in blocks:
        own = edit(text[block.start : block.end])
        parts += [text[position : block.start], own]
        mended.append(Block(block.start - removed, block.start - removed + len(own), block.kind))
        position, removed = block.end, removed + block.end - block.start - len(own)
    return "".join(parts) + text[position:], tuple(mended)


def _rejoined(text: str, paragraphs: list[list[Span]]) -> list[list[Span]]:
    """Close the blank lines that text from a PDF has in mid-sentence: at a page's end, or after each line."""
    joined: list[list[Span]] = []  # backwards, and so are the lines of each
    for lines in reversed(paragraphs):
        if joined and _runs_on(text, lines[-1], joined[-1][-1], joined[-1][0]):
            joined[-1] += reversed(lines)
        else:
            joined.append(lines[::-1])
    return [lines[::-1] for lines in reversed(joined)]


def _runs_on(text: str, above: Span, below: Span, last: Span) -> bool:
    """Tell whether the line `above` is part of a sentence that goes on `below`, and has stopped by `last`."""
    if text[above[1] : below[0]].strip() or not _OPEN_END.search(text, max(above[0], above[1] - 9), above[1]):
        return False
    line, following = _line(text, *above), _line(text, *below)
    is_cut = _goes_on_in_lower_case(line, following) or (line.is_unfinished and line.last != ",")
    return is_cut and _line(text, *last).is_stopped


def _lines(text: str, spans: Sequence[Span]) -> Iterator[_Line]:
    """Yield the lines, without the copyright notice that Italian papers append to the last."""
    for start, end in spans:
        notice = _NOTICE.search(text, max(start, end - _EDGE_CHARS), end)
        if not notice or text[start : notice.start()].strip():
            yield _line(text, start, notice.start() if notice else end)


def _line(text: str, start: int, end: int) -> _Line:
    start, end = trimmed(text, start, end)
    bullet = _BULLET.match(text, start, end)
    start = bullet.end() if bullet else start
    head = tokenize.__wrapped__(text[start : min(end, start + _EDGE_CHARS)])
    tail = tokenize.__wrapped__(text[end - _EDGE_CHARS : end]) if end - start > _EDGE_CHARS else head
    first_word = len(_SPACE.split(text[start : min(end, start + _EDGE_CHARS)], maxsplit=1)[0])
    return _Line(start, end, bool(bullet), first_word, head[:3], tail[-8:])


def _wrap_width(groups: list[list[_Line]]) -> float | None:
    """Find the width at which the text was hard-wrapped, if there are signs that it was."""
    lengths = []
    for lines in groups:
        longest = max(line.length for line in lines)
        if longest not in _WRAP_WIDTHS:
            continue
        unstopped = [(a, b) for a, b in pairwise(lines) if not a.is_stopped]
        full = [(a, b) for a, b in unstopped if a.fills(longest, b)]
        # In a list of headlines a few lines may be as long as the longest; in a wrapped text most are.
        is_even = lines[-1].is_stopped and len(full) >= max(2, len(unstopped) * 0.7)
        lengths += [a.length for a, b in full if is_even or _is_cut(a, b)]
    return median(lengths) if lengths else None


def _is_cut(line: _Line, following: _Line) -> bool:
    """Tell whether it breaks in mid-sentence, or inside a name, which leaves one word and a full stop."""
    is_left_over = len(following.head) > 1 and following.head[1].key == "."
    return line.is_unfinished or is_left_over or _goes_on_in_lower_case(line, following)


def _blocks(text: str, lines: list[_Line], wrap_width: float | None) -> Iterator[Block]:
    longest = max(line.length for line in lines)
    width = max(wrap_width or 0, min(longest, (wrap_width or longest) * 1.15))
    # Backwards, since a line is only wrapped if what follows it comes to a stop.
    starts, stops = [], lines[-1].is_stopped
    for at in range(len(lines) - 1, 0, -1):
        line, following = lines[at - 1], lines[at]
        if not _is_joined(line, following, line.fills(width, following), bool(wrap_width), stops):
            starts.append(at)
            stops = line.is_stopped
    for first, after in pairwise([0, *reversed(starts), len(lines)]):
        top, bottom = lines[first], lines[after - 1]
        is_body = (
            bottom.is_stopped
            or bottom.last in (":", ";", ",")
            or _is_too_long_for_headline(text, top.start, bottom.end)
            or _starts_with_dash(top)
            or top.is_item
        )
        yield Block(top.start, bottom.end, "body" if is_body else "headline")


def _is_too_long_for_headline(text: str, start: int, end: int) -> bool:
    """Tell by its length. Below the first line, several sentences are a paragraph without its last stop."""
    is_prose = _INNER_STOP.search(text, start, end) and HAS_WORD.search(text, 0, start)
    return end - start > (_SHORT_HEADLINE_CHARS if is_prose else MAX_HEADLINE_CHARS)


def _is_joined(line: _Line, following: _Line, is_full: bool, is_wrapped: bool, stops: bool) -> bool:
    if following.is_item or (_starts_with_dash(following) and (line.is_stopped or not is_full)):
        return False
    if line.is_unfinished or not any(token.is_word for token in following.head + following.tail):
        return True
    if line.is_stopped:
        # Whether an initial or an abbreviation ends its sentence is for the splitter to say.
        is_doubtful = (
            len(line.tail) > 1 and line.tail[-1].key == "." and may_be_abbreviation(line.tail[-2].key)
        )
        return stops and ((is_wrapped and is_full) or is_doubtful)
    if line.last == ":" and following.head and following.head[0].kind == "open":
        return True
    if _goes_on_in_lower_case(line, following):
        return stops or (is_wrapped and is_full)
    return is_wrapped and is_full and stops and not _opens_sentence(following)


def _goes_on_in_lower_case(line: _Line, following: _Line) -> bool:
    """Tell whether a capital is left out, which says something only from a writer who uses them."""
    has_capitals = any(not token.text.islower() for token in line.head + line.tail if token.kind == "word")
    return has_capitals and bool(following.head) and following.head[0].text.islower()


def _opens_sentence(line: _Line) -> bool:
    """Tell whether it starts with a capital that no name accounts for."""
    if len(line.head) < 2 or not line.head[0].text.istitle() or not line.head[1].text.islower():
        return False
    return line.head[0].key in OPENERS or line.head[0].key in UNFINISHED


def _starts_with_dash(line: _Line) -> bool:
    return bool(line.head) and line.head[0].key == "-"


def with_subheads(text: str, blocks: Sequence[Block], bold: Mapping[int, int] | None = None) -> list[Block]:
    """Mark the subheads among the blocks of the body, or split them from the paragraph that they open.

    Args:
        text: The article's text.
        blocks: Its blocks, in order.
        bold: For each line that opens in bold or large type, the offsets of its start and of that type's end.
    """
    ends = [min((bold or {}).get(block.start) or _capitals_end(text, block), block.end) for block in blocks]
    is_whole = [not HAS_WORD.search(text, end, block.end) for block, end in zip(blocks, ends, strict=True)]
    last_plain = max((at for at, whole in enumerate(is_whole) if not whole), default=-1)
    marked: list[Block] = []
    is_in_body = False
    for at, block in enumerate(blocks):
        if block.kind != "body":
            marked.append(block)
        elif _is_question(text, blocks, at) or (
            is_whole[at] and _is_bold_heading(text, block, at == 0, is_in_body, at < last_plain)
        ):
            marked.append(Block(block.start, block.end, "headline"))
        elif is_in_body and block.start < ends[at] and not is_whole[at]:  # the first has the dateline
            marked += _run_in(text, block, ends[at])
        else:
            marked.append(block)
        is_in_body = is_in_body or marked[-1].kind != "headline"
    return marked


def _capitals_end(text: str, block: Block) -> int:
    """Find the end of a label such as "IL PRECEDENTE": plain text has capitals for bold."""
    label = _CAPITALS.match(text, block.start, block.end)
    if not label or text[max(block.start - 200, 0) : label.end() + 200].isupper():
        return block.start
    return label.end()


def _is_question(text: str, blocks: Sequence[Block], at: int) -> bool:
    """Tell whether it is a short question alone above a paragraph; at the top, also an exclamation."""
    block = blocks[at]
    if at + 1 == len(blocks) or blocks[at + 1].kind == "headline":
        return False
    own, below = text[block.start : block.end], text[block.end : blocks[at + 1].start]
    if at == 0:
        return len(own) <= _SHORT_HEADLINE_CHARS and own.endswith(("?", "!")) and len(below.splitlines()) > 1
    is_apart = len(text[blocks[at - 1].end : block.start].splitlines()) > 1
    return is_apart and len(own) <= _MAX_LABEL_CHARS and bool(_QUESTION.fullmatch(own))


def _is_bold_heading(text: str, block: Block, is_first: bool, is_in_body: bool, heads_text: bool) -> bool:
    own = text[block.start : block.end].strip("*_")
    if is_first or not own.endswith("."):
        return len(own) <= MAX_HEADLINE_CHARS and (is_first or heads_text)
    # Many papers set an article's first sentence in bold.
    return heads_text and len(own) <= _SHORT_HEADLINE_CHARS and (is_in_body or not _has_verb(own))


def _run_in(text: str, block: Block, end: int) -> Iterator[Block]:
    """Split off a subhead that shares a line with its paragraph: "IL PRECEDENTE - Dieci anni fa..."."""
    after = _AFTER_LABEL.match(text, end, block.end)
    label = text[block.start : end] + (after[1] if after else "")
    own = ("", *keys(label)) if len(label) <= _MAX_LABEL_CHARS else ("",)
    is_closed = (
        own[-1] in ("?", "!")
        or (own[-1] == "." and not is_a(own[-2], "abbreviations") and len(own[-2]) > 1)
        or (own[-1] == ":" and own[1] in ARTICLES)  # not a speaker's name
    )
    if after and len(own) > 1 and (is_closed or after[2]) and (own[-1] == "?" or not _has_verb(label)):
        yield Block(*trimmed(text, block.start, after.end(1)), "headline")
        yield Block(after.end(), block.end, "body")
    else:
        yield block


def _has_verb(text: str) -> bool:
    return any(map(is_finite, keys(text)))
