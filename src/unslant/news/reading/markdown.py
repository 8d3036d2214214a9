"""Markdown -> blocks, as offsets into the source."""

import re
from collections.abc import Iterator
from dataclasses import replace

from unslant.core.files.paragraphs import STRUCK
from unslant.italian.tokens import Span
from unslant.news.reading.layout import HAS_WORD, Block, paragraph_blocks, trimmed, with_subheads

_LINE = re.compile(r"([^\r\n]*)(?:\r\n|.|\Z)", re.DOTALL)
# Its first key tells it from "Aggiornamento: ..." between two rules.
_FRONT_MATTER = re.compile(
    r"\s*+(---|\+\+\+)[ \t]*\r?\n(?=\s*+(?:[a-z_][\w-]*|(?i:title|titolo|dat[ae]|auth?ore?)) *[:=])"
    r".*?\n(?:\1|\.\.\.)[ \t]*(?=\r?\n|\Z)",
    re.DOTALL,
)
_TITLE = re.compile(r"""^(?:title|titolo) *[:=] *(["']?)([\w«“].{0,300}?)\1 *\r?$""", re.MULTILINE | re.I)
_SIGNS = re.compile(r"^(?:#{1,6}[ \xa0]+\S|```|>[ \xa0]+\S|!\[|={3,}\r?$|\*\*\w[^*\n]*+\*\*)", re.MULTILINE)
_IMAGE = r"!\[[^\[\]]*+\](?:\([^()]*+\)|\[[^\[\]]*+\])"
_NOT_PROSE = re.compile(rf"\[{_IMAGE}\]\([^()]*+\)|{_IMAGE}|<!--.*?(?:-->|\Z)|<img\b[^<>]*+>", re.DOTALL)
_TAGS = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)|</?(?:[^<>]*+)>", re.DOTALL | re.I)
_EMPHASISED = re.compile(r"(\*{1,3}|_{1,3})([^*_]++)\1")
_BOLD = re.compile(r"(\*{2,3}|_{2,3})[^*_]++\1")
_HTML_HEADING = re.compile(r"<h[1-6]\b[^<>]*+>\s*$", re.IGNORECASE)
# Only a closed fence is code. Writers use rows of tildes as rules, and indent their paragraphs.
_CODE = re.compile(r"^ {0,3}```[^`\n]*+\n(?:(?! {0,3}```).*+\n)*+ {0,3}```+", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?:[.!?][»”\"]?(?:~~|</\w+>)?\s*|\n\s*\n|\A\s*)\Z")


def looks_like_markdown(text: str) -> bool:
    return bool(_FRONT_MATTER.match(text) or _SIGNS.search(text) or STRUCK.search(text))


def markdown_blocks(text: str) -> list[Block]:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "code", "fence"])
    text = text.replace("\xa0", " ")  # pasted text has them after a heading's #
    text = STRUCK.sub(_blank_if_sentence, _CODE.sub(lambda code: re.sub(".", " ", code[0]), text))
    front = _FRONT_MATTER.match(text)
    offset = front.end() if front else int(text.startswith("\ufeff"))
    lines = [match.span(1) for match in _LINE.finditer(text, offset)]
    blocks: list[Block] = []
    prose: list[list[Span]] = []
    quote_depth = item_depth = position = 0
    opener = ""
    for token in parser.parse(text[offset:]):
        if token.type.startswith("blockquote"):
            quote_depth += token.nesting
        elif token.tag in ("li", "table"):
            item_depth += token.nesting
        elif token.type == "html_block" and token.map:
            for run in _without(_TAGS, text, lines[token.map[0] : token.map[1]]):
                if _HTML_HEADING.search(text, max(run[0][0] - 200, 0), run[0][0]):
                    blocks.append(Block(run[0][0], run[-1][1], "headline"))
                else:
                    prose.append(run)
        elif token.type == "inline" and token.map:
            spans = list(_located(text, token.content, lines[token.map[0] : token.map[1]], position))
            position = spans[-1][1] if spans else position
            for run in _without(_NOT_PROSE, text, spans):
                if quote_depth or opener == "heading_open":
                    blocks.append(Block(run[0][0], run[-1][1], "quotation" if quote_depth else "headline"))
                elif item_depth and len(run) == 1:
                    blocks.append(Block(*run[0], "body"))
                else:
                    prose.append(run)
        opener = token.type
    title = _TITLE.search(text, 0, offset)
    if title and all(text[block.start : block.end] != title[2] for block in blocks):
        blocks.append(Block(*title.span(2), "headline"))
    blocks = sorted(blocks + paragraph_blocks(text, prose), key=lambda block: block.start)
    bold = {block.start: found.end() for block in blocks if (found := _BOLD.match(text, block.start))}
    return [_bare(text, block) for block in with_subheads(text, blocks, bold)]


def _blank_if_sentence(struck: re.Match[str]) -> str:
    """Put a comment of the same length for a struck sentence. A sentence can have no hole."""
    before = struck.string[max(struck.start() - 9, 0) : struck.start()]
    is_apart = _SENTENCE_END.search(before) and len(struck[0]) >= len("<!---->")
    return "<!--".ljust(len(struck[0]) - 3) + "-->" if is_apart else struck[0]


def _located(text: str, content: str, lines: list[Span], position: int) -> Iterator[Span]:
    """Find the content after each line's markers, since the parser gives only line numbers."""
    for part, (start, end) in zip(content.split("\n"), lines, strict=False):
        for spelling in (part.strip(), part.strip().replace("|", "\\|")):
            if (found := text.find(spelling, max(start, position), end)) >= 0:
                yield found, found + len(spelling)
                break
        else:
            yield max(start, min(position, end)), end


def _without(pattern: re.Pattern[str], text: str, lines: list[Span]) -> list[list[Span]]:
    """Find the runs of lines, or of parts of lines, that are left between the matches."""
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
    """Leave out the emphasis that encloses all of it."""
    match = _EMPHASISED.fullmatch(text, block.start, block.end)
    return replace(block, start=match.start(2), end=match.end(2)) if match else block
