"""Headlines and subheads that no style or tag declares, told by their type or by how they stand.

A subhead may open another story, so missing one is worse than taking a bold line for one.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from unslant.italian.sentences import (
    ARTICLES,
    LEADING,
    is_finite,
)
from unslant.italian.tokens import keys
from unslant.news.reading.blocks import Block
from unslant.news.reading.plain import HAS_WORD, MAX_HEADLINE_CHARS, SHORT_HEADLINE_CHARS, trimmed

_MAX_LABEL_CHARS = 60
_CAPITALS = re.compile(r"(?:(?:IL|LO|LA|I|GLI|LE|UNA?) |(?:L|UN)['’])[A-ZÀ-Ý'’ ,]{2,60}[A-ZÀ-Ý]")
_QUESTION = re.compile(r"\w[^.!?]*\?")
_AFTER_LABEL = re.compile(r"([.:?!]?)\s*+([-–—]?)\s*+(?=[«“\"*]?[A-ZÀ-Ý])")


def with_subheads(text: str, blocks: Sequence[Block], bold: Mapping[int, int] | None = None) -> list[Block]:
    """`blocks`, with the subheads among those of the body marked, or split from the paragraph that they open.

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
    """Plain text has capitals for bold, as in "IL PRECEDENTE", unless all of it is in capitals."""
    label = _CAPITALS.match(text, block.start, block.end)
    if not label or text[max(block.start - 200, 0) : label.end() + 200].isupper():
        return block.start
    return label.end()


def _is_question(text: str, blocks: Sequence[Block], at: int) -> bool:
    """Whether it is a short question that stands apart above a paragraph; at the top, also an exclamation."""
    block = blocks[at]
    if at + 1 == len(blocks) or blocks[at + 1].kind == "headline":
        return False
    own, below = text[block.start : block.end], text[block.end : blocks[at + 1].start]
    if at == 0:
        return len(own) <= SHORT_HEADLINE_CHARS and own.endswith(("?", "!")) and len(below.splitlines()) > 1
    is_apart = len(text[blocks[at - 1].end : block.start].splitlines()) > 1
    return is_apart and len(own) <= _MAX_LABEL_CHARS and bool(_QUESTION.fullmatch(own))


def _is_bold_heading(text: str, block: Block, is_first: bool, is_in_body: bool, heads_text: bool) -> bool:
    own = text[block.start : block.end].strip("*_")
    if is_first or not own.endswith("."):
        return len(own) <= MAX_HEADLINE_CHARS and (is_first or heads_text)
    # Many papers set an article's first sentence in bold.
    return heads_text and len(own) <= SHORT_HEADLINE_CHARS and (is_in_body or not _has_verb(own))


def _run_in(text: str, block: Block, end: int) -> Iterator[Block]:
    """Split off a subhead that shares a line with its paragraph: "IL PRECEDENTE - Dieci anni fa..."."""
    after = _AFTER_LABEL.match(text, end, block.end)
    label = text[block.start : end] + (after[1] if after else "")
    own = ("", *keys(label)) if len(label) <= _MAX_LABEL_CHARS else ("",)
    is_closed = (
        own[-1] in ("?", "!")
        or (own[-1] == "." and own[-2] not in LEADING and len(own[-2]) > 1)
        or (own[-1] == ":" and own[1] in ARTICLES)  # not a speaker's name
    )
    if after and len(own) > 1 and (is_closed or after[2]) and (own[-1] == "?" or not _has_verb(label)):
        yield Block(*trimmed(text, block.start, after.end(1)), "headline")
        yield Block(after.end(), block.end, "body")
    else:
        yield block


def _has_verb(text: str) -> bool:
    return any(map(is_finite, keys(text)))
