"""Which stretches of an article are someone's own words."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from unslant.italian.tokens import APOSTROPHES, Span, Token
from unslant.news.reading.blocks import Block
from unslant.news.reading.plain import STOPS

_MAX_PARAGRAPHS = 20  # a closing mark further off than this is another slip, not the answer to the first


@dataclass
class _Marks:
    """What one block's own marks say."""

    spans: list[Span] = field(default_factory=list)
    families: set[str] = field(default_factory=set)  # of the marks that open in it
    unopened: int | None = None  # the end of its first closing mark that nothing in it opened
    unclosed: str | None = None  # the family of the mark that is still open at its end


def quoted_spans(blocks: Sequence[Block], tokens: Sequence[Sequence[Token]]) -> list[Span]:
    """The outermost quotations with their marks, in order. `tokens` are those of each block."""
    spans: list[Span] = []
    open_family, since, opened_in = None, 0, 0
    for at, (block, own) in enumerate(zip(blocks, tokens, strict=True)):
        if block.kind == "headline" or at - opened_in > _MAX_PARAGRAPHS:
            open_family = None
        marks = _marks(block, own)
        spans += marks.spans
        if block.kind == "quotation" or (block.kind == "body" and own and own[0].key == "-"):
            spans.append((block.start, block.end))
        if open_family and marks.unopened is not None:
            spans.append((since, marks.unopened))
            open_family = None
        elif open_family in marks.families:
            open_family = None
        if marks.unclosed and block.kind != "headline":
            open_family, since, opened_in = marks.unclosed, block.end, at
    return _merged(spans)


def _marks(block: Block, tokens: Sequence[Token]) -> _Marks:
    marks = _Marks()
    stack: list[tuple[str, int]] = []
    sentence_start = block.start
    for at, token in enumerate(tokens):
        if at > 1 and tokens[at - 1].key in STOPS and token.is_word:
            sentence_start = token.start
        if token.kind not in ("open", "close"):
            continue
        family = _family(token)
        # Some writers carry a quotation on with » at the head of each paragraph.
        if token.kind == "open" or (at == 0 and len(tokens) > 1 and tokens[1].is_word):
            if not _is_clipped_word(tokens[at : at + 2]):
                stack.append((family, token.start))
                marks.families.add(family)
            continue
        if family != "single":
            while stack and stack[-1][0] == "single":
                marks.spans.append((stack.pop()[1], token.end))
            if len(stack) > 1 and stack[-1][0] != family == stack[-2][0]:
                stack.pop()  # an inner quotation that was never closed
        if stack and (family != "single" or stack[-1][0] == "single"):
            marks.spans.append((stack.pop()[1], token.end))
        elif family != "single" and not _is_unit(tokens[max(at - 1, 0) : at + 1]):
            marks.spans.append((sentence_start, token.end))
            marks.unopened = marks.unopened or token.end
    if stack:
        marks.spans.append((stack[0][1], block.end))
        marks.unclosed = None if stack[0][0] == "single" else stack[0][0]
    return marks


def _family(mark: Token) -> str:
    if len(mark.text) == 1 and mark.text in APOSTROPHES:
        return "single"
    return "angled" if mark.text in ("«", "»", "<<", ">>") else "double"


def _is_clipped_word(pair: Sequence[Token]) -> bool:
    """As in 'ndrangheta."""
    return len(pair) == 2 and _family(pair[0]) == "single" and pair[1].key.startswith("ndr")


def _is_unit(pair: Sequence[Token]) -> bool:
    """Inches or seconds, as in 32"."""
    return len(pair) == 2 and pair[0].kind == "number" and len(pair[0].key) < 3 and pair[1].text == '"'


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
