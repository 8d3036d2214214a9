"""An article: its text, and where in it the headlines, paragraphs and block quotations lie."""

from dataclasses import dataclass, replace
from typing import IO, Self

from unslant.core.atomic import StrPath
from unslant.core.errors import EmptyFileError, UnslantError, warn
from unslant.core.files.office import office_kind, whole_bytes
from unslant.core.files.tables import table_format
from unslant.core.files.text import decode_text, display_name, open_bytes
from unslant.news.reading.blocks import MAX_ARTICLE_CHARS, Block, check_length
from unslant.news.reading.columns import USUAL
from unslant.news.reading.docx import docx_paragraphs
from unslant.news.reading.formats import Format, detect_format, is_table, refuse_folder
from unslant.news.reading.html.page import html_paragraphs
from unslant.news.reading.markdown import looks_like_markdown, markdown_blocks, without_struck
from unslant.news.reading.mending import dehyphenated
from unslant.news.reading.paragraphs import GAP, assemble
from unslant.news.reading.plain import plain_blocks, trimmed
from unslant.news.reading.subheads import with_subheads

__all__ = ["MAX_ARTICLE_CHARS", "Article", "Block", "read_article"]


@dataclass(frozen=True)
class Article:
    text: str
    blocks: tuple[Block, ...]  # in order, and never overlapping
    name: str = "the text"  # for messages

    @classmethod
    def from_text(cls, text: str, headline: str | None = None) -> Self:
        """Offsets count in `text` exactly as given, or in `headline`, a blank line and `text`."""
        prefix = "" if headline is None else headline + GAP
        check_length(len(prefix) + len(text), cls.name)
        blocks = [Block(*trimmed(prefix, 0, len(prefix)), "headline")] if prefix.strip() else []
        for block in _text_blocks(text):
            blocks.append(replace(block, start=block.start + len(prefix), end=block.end + len(prefix)))
        return cls(prefix + text, tuple(blocks))


def read_article(path: StrPath) -> Article:
    """Read plain text, Markdown, .docx or saved HTML. `-` is standard input."""
    name = display_name(path)
    refuse_folder(path)
    with open_bytes(path) as (head, stream):
        form = detect_format(path, head)
        if is_table(path):
            raise _a_table(name)
        return parse_article(stream, form, name)


def parse_article(stream: IO[bytes], form: Format, name: str) -> Article:
    if form == "office":
        data = whole_bytes(stream, name)
        if office_kind(data, name) == "xlsx":
            raise _a_table(name)
        article = Article(*assemble(docx_paragraphs(data, name), name), name)
    elif form == "html":
        article = Article(*assemble(html_paragraphs(whole_bytes(stream, name), name), name), name)
        if not article.blocks:
            raise UnslantError(
                f"{name} holds no article: the page is empty, or a script loads its text. "
                "Copy the text into a plain text file."
            )
    else:
        text = decode_text(stream, name, MAX_ARTICLE_CHARS)
        check_length(len(text), name)
        if form == "text" and table_format(text.lstrip().split("\n", 20)[:20], USUAL):
            raise _a_table(name)
        kept = without_struck(text)
        article = Article(
            *dehyphenated(kept, markdown_blocks(kept) if form == "markdown" else _text_blocks(kept)), name
        )
        if article.text != text:
            warn(f"{name} has struck text or words cut at a line's end. Offsets count the mended text.")
    if not article.blocks:
        raise EmptyFileError(name)
    return article


def _text_blocks(text: str) -> list[Block]:
    return markdown_blocks(text) if looks_like_markdown(text) else with_subheads(text, plain_blocks(text))


def _a_table(name: str) -> UnslantError:
    return UnslantError(
        f"{name} is a table, not an article. To review its rows, give it as a file whose name ends in "
        ".csv, .tsv, .jsonl or .xlsx; in Python, use read_sentences."
    )
