"""A saved web page -> the paragraphs of its article, in the page's order. Nothing is ever fetched."""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from unslant.core.errors import UnslantError, warn
from unslant.core.files.text import guess_encoding
from unslant.news.reading.blocks import MAX_ARTICLE_CHARS, BlockKind
from unslant.news.reading.html.appearance import Look, looks
from unslant.news.reading.html.clutter import clear_clutter, is_notice
from unslant.news.reading.html.elements import BLOCK_TAGS, HEADINGS, is_stopped, labels, text_of
from unslant.news.reading.html.extent import Placed, within_article
from unslant.news.reading.html.unseen import clear_unseen
from unslant.news.reading.paragraphs import HEADLINE_STYLE, QUOTATION_STYLE, Paragraph, Run
from unslant.news.reading.plain import MAX_HEADLINE_CHARS

MAX_TAGS = 200_000

_START = re.compile(
    r"\s*+(?:<\?xml[^<>]*+>\s*+)?<(?:!doctype\s+html|!--\s*saved from|(?:html|head|body|meta|title|article"
    r"|main|section|header|div|p|h[1-6]|blockquote|span|script|style|link|table|ul)[\s>/])",
    re.IGNORECASE,
)
_LEADING_COMMENTS = re.compile(r"(?:\s*+<!--(?!\s*saved from).*?-->)*+", re.DOTALL)
_CHARSET = re.compile(rb"<(?:meta|\?xml)\b[^<>]{0,300}?(?:charset|encoding)\s*=\s*[\"']?([\w-]+)", re.I)
_WESTERN = re.compile(r"utf.*|(?:us-)?ascii|iso-?8859-1|latin-?1|(?:windows-|cp)1252")
_SITE_NAME = re.compile(r"\s[|–—»·-]\s(?:\S+\s?){1,5}$")
_WORD_PROCESSOR = re.compile(r"LibreOffice|OpenOffice|Microsoft Word|Cocoa HTML Writer", re.IGNORECASE)
_SPACES = re.compile(r"[\x01-\x20]+")
_STYLE_AFFIX = re.compile(r"^(?:mso|article|entry|post|section|paragraph) |[ \d]+$")


def looks_like_html(head: bytes) -> bool:
    text = head.decode(guess_encoding(head), errors="ignore").lstrip("\ufeff")
    return bool(_START.match(_LEADING_COMMENTS.sub("", text, count=1)))


def html_paragraphs(data: bytes, name: str) -> list[Paragraph]:
    """The paragraphs of the article in the HTML file `data`. `name` is the file's, for messages."""
    page = _parse(_decode(data), name)
    if page is None:
        return []
    title, is_document, look = _title(page), _is_document(page), looks(page)
    clear_unseen(page, look)
    _move_frames(page)
    if is_document:  # all of it is the article, and its <title> may be that of a template
        return [paragraph for _, paragraph in _paragraphs(page, look)]
    heading = _heading(page, title)
    is_titled = heading is not None and _is_like(text_of(heading), title)
    has_clutter = clear_clutter(page, heading, is_titled)
    placed = list(_paragraphs(page, look))
    if has_clutter:
        placed = within_article(page, placed, heading, is_titled)
    paragraphs = list(_without_notices([paragraph for _, paragraph in placed]))
    if heading is not None and len(paragraphs) == 1:
        warn(f"{name} holds a headline but no text. If it has some, copy it into a plain text file.")
    return [Paragraph([Run(title)], "headline", is_title=True), *paragraphs] if title else paragraphs


def _decode(data: bytes) -> str:
    """A page that is valid UTF-8 is that, whatever it declares: editors re-save and leave the declaration."""
    encoding = guess_encoding(data[:512])
    if encoding != "utf-8":
        return data.decode(encoding, errors="replace")
    with suppress(UnicodeError):
        return data.decode("utf-8-sig")
    declared = _CHARSET.search(data, 0, MAX_ARTICLE_CHARS)
    if declared and not _WESTERN.fullmatch(label := declared[1].decode().lower()):
        with suppress(LookupError, ValueError):
            return io.TextIOWrapper(io.BytesIO(data), encoding=label).read()
    # Pages mix UTF-8 with pasted Windows-1252, so only the stray bytes are read as that.
    return re.sub(
        "[\udc80-\udcff]+",
        lambda stray: stray[0].encode(errors="surrogateescape").decode("cp1252", errors="ignore"),
        data.decode("utf-8-sig", errors="surrogateescape"),
    )


def _parse(source: str, name: str) -> Any:
    from lxml import etree, html  # type: ignore[import-untyped]

    if "\0" in source:
        raise UnslantError(f"{name} holds NUL bytes, as binary data does. Save the page again as HTML.")
    if source.count("<") > 2 * MAX_TAGS:
        raise UnslantError(f"{name} is past the limit of {MAX_TAGS:,} HTML elements. Save its text alone.")
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Browsers read on past a closing </html>; lxml stops.
    source = re.sub(r"(?i)</(?:html|body)\s*>|[\x01-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "", source)
    source = re.sub(r"(?i)<(/?)(?:s|strike)(?=[\s>])", r"<\1del", source)  # lxml ends only these at a <p>
    page = etree.fromstring(source.encode(errors="replace"), parser) if source.strip() else None
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise UnslantError(f"{name} is damaged, or its HTML is nested too deeply. Save its text alone.")
    return page


def _is_document(page: Any) -> bool:
    """Whether a word processor saved it. Google Docs names no generator."""
    generators = page.xpath(
        "//head/meta[@name='generator' or @name='Generator' or @name='GENERATOR']/@content"
    )
    return any(map(_WORD_PROCESSOR.match, generators)) or bool(
        page.xpath("//body[contains(@class, 'doc-content')]")
    )


def _move_frames(page: Any) -> None:
    """LibreOffice writes a text box inside its paragraph, even in the middle of a word."""
    for frame in reversed(page.xpath("//p//span[contains(@style, 'float')][p]")):
        paragraph = next(frame.iterancestors("p"))
        if not text_of(paragraph).startswith(text_of(frame)):
            for block in reversed(frame):
                paragraph.addnext(block)
            frame.text = None


def _title(page: Any) -> str:
    shared = page.xpath("string(//meta[@property='og:title']/@content)")
    title = " ".join((shared or page.xpath("string(//head/title)")).split())
    bare = title[:-100] + _SITE_NAME.sub("", title[-100:])
    return bare if len(bare.split()) > 2 else title  # not "Valdirosa - Donna uccisa"


def _heading(page: Any, title: str) -> Any:
    """The heading that says what the page's title says, or else the first h1: another may be a subhead."""

    def fitness(heading: Any) -> tuple[bool, bool, bool]:
        above = {ancestor.tag for ancestor in heading.iterancestors()}
        return (
            not above & {"nav", "aside", "footer"},
            _is_like(text_of(heading), title),
            bool(above & {"article", "main"}),
        )

    headings = [heading for heading in page.xpath("(//h1)[position() <= 50]") if not _is_logo(heading)]
    headings += [each for each in page.xpath("(//article//h2)[1]") if _is_like(text_of(each), title)]
    return max(headings, key=fitness, default=None)


def _is_like(headline: str, title: str) -> bool:
    own, wanted = (set(re.findall(r"\w+", text.lower())) for text in (headline, title))
    return len(own & wanted) * 2 > max(len(own), len(wanted))


def _is_logo(heading: Any) -> bool:
    return (
        not text_of(heading)
        or bool(re.search(r"\b(?:logo|brand|testata|site (?:title|name))\b", "|".join(labels(heading))))
        or bool(heading.xpath(".//a[@href='/']"))
    )


def _without_notices(paragraphs: list[Paragraph]) -> Iterator[Paragraph]:
    """Also without the headline's repeats, which pages put in a bar that stays in view."""
    headline = paragraphs[0].text if paragraphs and paragraphs[0].kind == "headline" else None
    for at, paragraph in enumerate(paragraphs):
        first, *others = paragraph.text.split("\n")
        if is_notice(first):  # lines of the body may follow it
            if rest := "\n".join(filter(is_stopped, others)):
                yield replace(paragraph, runs=[Run(rest)])
        elif at == 0 or paragraph.kind != "headline" or paragraph.text != headline:
            yield paragraph


def _paragraphs(page: Any, look: Mapping[Any, Look]) -> Iterator[Placed]:
    """Each paragraph that has text, with the block element that it is in."""
    from lxml.etree import iterwalk  # type: ignore[import-untyped]

    blocks = [page]
    runs: list[Run] = []
    for event, element in iterwalk(page, events=("start", "end")):
        is_start, is_block = event == "start", element.tag in BLOCK_TAGS
        is_blank_line = is_start and element.tag == "br" and _ends_in_break(runs)
        if is_block or is_blank_line:
            if any(run.text.strip() for run in runs) and (paragraph := _paragraph(blocks[-1], runs)).text:
                yield blocks[-1], paragraph
            runs = []
        if is_block and is_start:
            blocks.append(element)
        elif is_block:
            blocks.pop()
        if element.tag == "q" or (element.tag == "br" and is_start):
            runs.append(Run("\n" if element.tag == "br" else "“" if is_start else "”"))
        if text := element.text if is_start else element.tail:
            own = look[element if is_start else element.getparent()]
            runs.append(Run(text if own.keeps_lines else _SPACES.sub(" ", text), own.is_bold, own.size))


def _ends_in_break(runs: list[Run]) -> bool:
    return next((run.text for run in reversed(runs) if run.text.strip(" \xa0")), "") == "\n"


def _paragraph(block: Any, runs: list[Run]) -> Paragraph:
    line = [block, *block.iterancestors()]
    kind: BlockKind = "body"
    names = [_STYLE_AFFIX.sub("", name) for name in labels(block)]
    is_named = block.get("role") == "heading" or any(map(HEADLINE_STYLE.fullmatch, names))
    if any(each.tag == "blockquote" for each in line) or any(map(QUOTATION_STYLE.fullmatch, names)):
        kind = "quotation"
    elif block.tag in (*HEADINGS, "summary") or (
        is_named and len(Paragraph(runs).text) <= MAX_HEADLINE_CHARS
    ):
        kind = "headline"
    if block.tag == "h1":
        runs = [run._replace(text=run.text.replace("\n", " ")) for run in runs]
    is_alone = block.tag == "p" and block.getprevious() is None and block.getnext() is None
    holder = line[1] if is_alone else block
    is_cell = holder.tag in ("td", "th") and _is_among_cells(holder)
    is_item = holder.tag == "li" or any(name.startswith("list ") for name in names)
    # A column's heading is no subhead.
    return Paragraph(
        [run._replace(is_bold=False) for run in runs] if is_cell else runs, kind, is_cell or is_item
    )


def _is_among_cells(cell: Any) -> bool:
    """Whether it holds one line of a table, and not a column of the page."""
    has_others = cell.getprevious() is not None or cell.getnext() is not None
    return has_others and next(islice(cell.iterdescendants("br", *BLOCK_TAGS), 1, None), None) is None
