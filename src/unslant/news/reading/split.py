"""An article -> its sentences, each knowing which of its words are someone's own."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from unslant.italian.sentences import STOPS, paragraph_tokens, sentence_spans
from unslant.italian.tokens import APOSTROPHES, Span, Token
from unslant.news.reading.article import Article
from unslant.news.reading.layout import Block, trimmed
from unslant.news.scene import Sentence

_QUOTE_MARKERS = re.compile(r"(?<=[\r\n])[ \t>]+")
_MAX_PARAGRAPHS = 20  # a closing mark further off than this is another slip, not the answer to the first


def split_article(article: Article) -> list[Sentence]:
    """Split an article into its sentences and headlines, in order.

    Args:
        article: From `read_article` or `Article.from_text`. Each sentence is a slice of its `text`.
    """
    texts = [_without_markers(article.text, block) for block in article.blocks]
    tokens = [paragraph_tokens(text) for text in texts]
    quoted = _quoted_spans(article.blocks, tokens)
    sentences = []
    for block, text, own in zip(article.blocks, texts, tokens, strict=True):
        for span in sentence_spans(text, own) if any(token.is_word for token in own) else ():
            start, end = trimmed(article.text, block.start + span[0], block.start + span[1])
            is_headline = block.kind == "headline"
            sentences.append(
                Sentence(article.text[start:end], start, is_headline, _within(quoted, start, end))
            )
    return sentences


def _without_markers(text: str, block: Block) -> str:
    """Give a block's text, with spaces for the `>` that opens each line of a quotation in Markdown."""
    own = text[block.start : block.end]
    return (
        _QUOTE_MARKERS.sub(lambda markers: " " * len(markers[0]), own) if block.kind == "quotation" else own
    )


def _within(spans: list[Span], start: int, end: int) -> tuple[Span, ...]:
    at = bisect_right(spans, start, key=lambda span: span[1])
    found = []
    while at < len(spans) and spans[at][0] < end:
        found.append((max(spans[at][0], start) - start, min(spans[at][1], end) - start))
        at += 1
    return tuple(found)


@dataclass
class _Marks:
    """What one block's own marks say, with offsets into the block."""

    spans: list[Span] = field(default_factory=list)
    families: set[str] = field(default_factory=set)  # of the marks that open in it
    unopened: int | None = None  # the end of its first closing mark that nothing in it opened
    unclosed: str | None = None  # the family of the mark that is still open at its end


def _quoted_spans(blocks: Sequence[Block], tokens: Sequence[Sequence[Token]]) -> list[Span]:
    """Find the outermost quotations with their marks, in order. `tokens` are those of each block."""
    spans: list[Span] = []
    open_family, since, opened_in = None, 0, 0
    for at, (block, own) in enumerate(zip(blocks, tokens, strict=True)):
        if block.kind == "headline" or at - opened_in > _MAX_PARAGRAPHS:
            open_family = None
        marks = _marks(own, block.end - block.start)
        spans += [(block.start + start, block.start + end) for start, end in marks.spans]
        if block.kind == "quotation" or (block.kind == "body" and own and own[0].key == "-"):
            spans.append((block.start, block.end))
        if open_family and marks.unopened is not None:
            spans.append((since, block.start + marks.unopened))
            open_family = None
        elif open_family in marks.families:
            open_family = None
        if marks.unclosed and block.kind != "headline":
            open_family, since, opened_in = marks.unclosed, block.end, at
    return _merged(spans)


def _marks(tokens: Sequence[Token], length: int) -> _Marks:
    marks = _Marks()
    stack: list[tuple[str, int]] = []
    sentence_start = 0
    for at, token in enumerate(tokens):
        if at > 1 and tokens[at - 1].key in STOPS and token.is_word:
            sentence_start = token.start
        if token.kind not in ("open", "close"):
            continue
        family = _family(token)
        # Some writers carry a quotation on with » at the head of each paragraph.
        if token.kind == "open" or (at == 0 and len(tokens) > 1 and tokens[1].is_word):
            following = tokens[at + 1].key if at + 1 < len(tokens) else ""
            if not (family == "single" and following.startswith("ndr")):  # 'ndrangheta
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
        marks.spans.append((stack[0][1], length))
        marks.unclosed = None if stack[0][0] == "single" else stack[0][0]
    return marks


def _family(mark: Token) -> str:
    if len(mark.text) == 1 and mark.text in APOSTROPHES:
        return "single"
    return "angled" if mark.text in ("«", "»", "<<", ">>") else "double"


def _is_unit(pair: Sequence[Token]) -> bool:
    """Tell whether the mark stands for inches or seconds, as in 32"."""
    return len(pair) == 2 and pair[0].kind == "number" and len(pair[0].key) < 3 and pair[1].text == '"'


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
