"""An article -> its sentences, each knowing which of its words are quoted."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from unslant.italian.tokens import Span, Token, tokenize
from unslant.news.reading.article import Article
from unslant.news.reading.blocks import Block
from unslant.news.reading.boundaries import sentence_starts
from unslant.news.reading.plain import trimmed
from unslant.news.reading.quotations import quoted_spans
from unslant.news.sentence import Sentence

# A longer paragraph is tokenised in pieces, which bounds the cost of any look back over it.
_PIECE = re.compile(r".{1,20000}\Z|.{1,20000}[.!?]\s|.{1,20000}\s|.{1,20000}", re.DOTALL)
_QUOTE_MARKERS = re.compile(r"(?<=[\r\n])[ \t>]+")
# Between two sentences' tokens: what closes the first, such as `**`, and then space.
_GAP = re.compile(r"(\S*+)(\s[\s>]*+)?")


def split_article(article: Article) -> list[Sentence]:
    tokens = [list(_tokens(article.text, block)) for block in article.blocks]
    quoted = quoted_spans(article.blocks, tokens)
    return [
        Sentence(article.text[start:end], start, block.kind == "headline", _within(quoted, start, end))
        for block, own in zip(article.blocks, tokens, strict=True)
        if any(token.is_word for token in own)
        for start, end in _sentence_spans(article.text, block, own)
    ]


def _tokens(text: str, block: Block) -> Iterator[Token]:
    """With offsets into the article."""
    own = text[block.start : block.end]
    if block.kind == "quotation":
        own = _QUOTE_MARKERS.sub(lambda markers: " " * len(markers[0]), own)
    for piece in _PIECE.finditer(own):
        offset = block.start + piece.start()
        for token in tokenize.__wrapped__(piece[0]):  # the cache is for sentences, which are asked for again
            yield Token(token.start + offset, token.end + offset, token.text, token.key, token.kind)


def _sentence_spans(text: str, block: Block, tokens: Sequence[Token]) -> Iterator[Span]:
    cuts = [(block.start, block.start)]
    for at in sentence_starts(text, tokens):
        gap = _GAP.match(text, tokens[at - 1].end, tokens[at].start)
        cuts.append((gap.end(1), gap.end()) if gap else (tokens[at].start, tokens[at].start))
    for (_, start), (end, _) in pairwise([*cuts, (block.end, block.end)]):
        yield trimmed(text, start, end)


def _within(spans: list[Span], start: int, end: int) -> tuple[Span, ...]:
    at = bisect_right(spans, start, key=lambda span: span[1])
    found = []
    while at < len(spans) and spans[at][0] < end:
        found.append((max(spans[at][0], start) - start, min(spans[at][1], end) - start))
        at += 1
    return tuple(found)
