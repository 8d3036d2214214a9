"""Markdown -> blocks, as offsets into the source."""

import re
from collections.abc import Iterator
from dataclasses import replace

from unslant.news.italian.tokens import Span
from unslant.news.reading.blocks import Block
from unslant.news.reading.plain import HAS_WORD, paragraph_blocks, trimmed, with_title

_LINE = re.compile(r"([^\r\n]*)(?:\r\n|.|\Z)", re.DOTALL)
_FRONT_MATTER = re.compile(
    r"\s*+(---|\+\+\+)[ \t]*\r?\n(?=\s*+[\w-]+ *[:=]).*?\n(?:\1|\.\.\.)[ \t]*(?=\r?\n|\Z)", re.DOTALL
)
_TITLE = re.compile(r"""^(?:title|titolo) *[:=] *(["']?)([\w«“].{0,300}?)\1 *\r?$""", re.MULTILINE | re.I)
_SIGNS = re.compile(r"^(?:#{1,6}[ \xa0]+\S|```|>[ \xa0]+\S|!\[|={3,}\r?$)", re.MULTILINE)
_IMAGE = r"!\[[^\[\]]*+\](?:\([^()]*+\)|\[[^\[\]]*+\])"
_NOT_PROSE = re.compile(rf"\[{_IMAGE}\]\([^()]*+\)|{_IMAGE}|<!--.*?(?:-->|\Z)|<img\b[^<>]*+>", re.DOTALL)
_TAGS = re.compile(
    r"<(script|style|pre)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)|</?(?:[^<>]*+)>", re.DOTALL | re.I
)
_EMPHASISED = re.compile(r"(\*{1,3}|_{1,3})([^*_]++)\1")


def looks_like_markdown(text: str) -> bool:
    return bool(_FRONT_MATTER.match(text) or _SIGNS.search(text))


def markdown_blocks(text: str, *, is_declared: bool = True) -> list[Block]:
    """If only its looks say that `text` is Markdown, an indented paragraph is prose and not code."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("table").disable("inline" if is_declared else ["inline", "code"])
    text = text.replace("\xa0", " ")  # pasted text has them after a heading's #
    front = _FRONT_MATTER.match(text)
    offset = front.end() if front else int(text.startswith("\ufeff"))
    lines = [match.span(1) for match in _LINE.finditer(text, offset)]
    blocks: list[Block] = []
    prose: list[list[Span]] = []
    quote_depth = position = 0
    opener = ""
    for token in parser.parse(text[offset:]):
        if token.type.startswith("blockquote"):
            quote_depth += token.nesting
        elif token.type == "html_block" and token.map:
            whole = lines[token.map[0]][0], lines[token.map[1] - 1][1]
            prose += _without(_TAGS, text, [whole])
        elif token.type == "inline" and token.map:
            spans = list(_located(text, token.content, lines[token.map[0] : token.map[1]], position))
            position = spans[-1][1] if spans else position
            for run in _without(_NOT_PROSE, text, spans):
                if quote_depth or opener == "heading_open":
                    blocks.append(Block(run[0][0], run[-1][1], "quotation" if quote_depth else "headline"))
                else:
                    prose.append(run)
        opener = token.type
    title = _TITLE.search(text, 0, offset)
    if title and all(text[block.start : block.end] != title[2] for block in blocks):
        blocks.append(Block(*title.span(2), "headline"))
    blocks += paragraph_blocks(text, prose)
    return with_title(text, sorted((_bare(text, block) for block in blocks), key=lambda block: block.start))


def _located(text: str, content: str, lines: list[Span], position: int) -> Iterator[Span]:
    """The parser gives only line numbers, so look for the content after each line's markers."""
    for part, (start, end) in zip(content.split("\n"), lines, strict=False):
        for spelling in (part.strip(), part.strip().replace("|", "\\|")):
            if (found := text.find(spelling, max(start, position), end)) >= 0:
                yield found, found + len(spelling)
                break
        else:
            yield max(start, min(position, end)), end


def _without(pattern: re.Pattern[str], text: str, lines: list[Span]) -> list[list[Span]]:
    """The runs of lines, or of parts of lines, that are left between the matches."""
    if not lines:
        return []
    holes = [match.span() for match in pattern.finditer(text, lines[0][0], lines[-1][1])][::-1]
    runs: list[list[Span]] = [[]]
    position = 0
    for start, end in lines:
        while holes and holes[-1][0] < end:
            hole = holes.pop()
            runs[-1].append((max(start, position), hole[0]))
            runs.append([])
            position = hole[1]
        runs[-1].append((max(start, position), end))
    runs = [[trimmed(text, *span) for span in run if text[span[0] : span[1]].strip()] for run in runs]
    return [run for run in runs if any(HAS_WORD.search(text, *span) for span in run)]


def _bare(text: str, block: Block) -> Block:
    """Without the emphasis that encloses all of it."""
    match = _EMPHASISED.fullmatch(text, block.start, block.end)
    return replace(block, start=match.start(2), end=match.end(2)) if match else block
