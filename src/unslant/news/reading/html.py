"""A saved web page -> the headline, standfirst and body of its article. Nothing is ever fetched."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from unslant.core.errors import UnslantError, warn
from unslant.core.readers.lines import guess_encoding
from unslant.news.reading.blocks import MAX_ARTICLE_CHARS, BlockKind, Paragraph, check_length
from unslant.news.reading.clutter import BLOCK_TAGS, clear_clutter, clear_unseen, labels, text_of

MAX_TAGS = 200_000

_START = re.compile(
    r"\s*+(?:<\?xml[^<>]*+>\s*+)?<(?:!doctype\s+html|!--\s*saved from|(?:html|head|body|meta|title|article"
    r"|main|section|header|div|p|h[1-6]|blockquote|span|script|style|link|table|ul)[\s>/])",
    re.IGNORECASE,
)
_LEADING_COMMENTS = re.compile(r"(?:\s*+<!--(?!\s*saved from).*?-->)*+", re.DOTALL)
_CHARSET = re.compile(rb"<(?:meta|\?xml)\b[^<>]{0,300}?(?:charset|encoding)\s*=\s*[\"']?([\w-]+)", re.I)
_WESTERN = re.compile(r"utf.*|(?:us-)?ascii|iso-?8859-1|latin-?1|(?:windows-|cp)1252")
_STANDFIRST = re.compile(
    r"\b(?:standfirst|sommario|occhiello|catenaccio|sottotitolo|subtitle|subhead|subheading|summary|dek)\b"
)
_SITE_NAME = re.compile(r"\s[|–—»·-]\s(?:\S+\s?){1,5}$")
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_SPACES = re.compile(r"[\x01-\x20]+")
# Trafilatura needs some text to judge by, and takes seconds past this many paragraphs.
_MIN_JUDGED_CHARS, _MAX_JUDGED_TAGS = 500, 5_000


def looks_like_html(head: bytes) -> bool:
    text = head.decode(guess_encoding(head), errors="ignore").lstrip("\ufeff")
    return bool(_START.match(_LEADING_COMMENTS.sub("", text, count=1)))


def html_paragraphs(data: bytes, name: str) -> list[Paragraph]:
    page = _parse(_decode(data), name)
    if page is None:
        return []
    title = _title(page)
    clear_unseen(page)
    heading = _heading(page, title)
    clear_clutter(page, heading)
    container = _container(page, heading)
    if heading is not None:
        title = text_of(heading)
    lead = [Paragraph(title, "headline")] if title else []
    lead += _standfirst(heading)
    body = list(_paragraphs(page if container is None else container, heading))
    check_length(sum(len(paragraph.text) for paragraph in body), name)
    if container is None or container.tag == "main":
        body = _main_text(page, body)
    while body and body[-1].kind == "headline" and title:  # it headed a list of links
        body.pop()
    if heading is None and not body:
        return []
    if not body:
        warn(f"{name} holds a headline but no text. If it has some, copy it into a plain text file.")
    seen = {paragraph.text for paragraph in lead}
    return lead + [paragraph for paragraph in body if paragraph.text not in seen]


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
    page = etree.fromstring(source.encode(errors="replace"), parser) if source.strip() else None
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise UnslantError(f"{name} is damaged, or its HTML is nested too deeply. Save its text alone.")
    return page


def _title(page: Any) -> str:
    shared = page.xpath("string(//meta[@property='og:title']/@content)")
    title = " ".join((shared or page.xpath("string(//head/title)")).split())
    bare = title[:-100] + _SITE_NAME.sub("", title[-100:])
    return bare if len(bare.split()) > 2 else title  # not "Valdirosa - Donna uccisa"


def _heading(page: Any, title: str) -> Any:
    """Of the h1s, the one that is most like the page's title: another may be the site's logo."""
    wanted = set(re.findall(r"\w+", title.lower()))

    def fitness(heading: Any) -> tuple[bool, int, bool]:
        above = {ancestor.tag for ancestor in heading.iterancestors()}
        shared = wanted.intersection(re.findall(r"\w+", text_of(heading).lower()))
        return not above & {"nav", "aside", "footer"}, len(shared), bool(above & {"article", "main"})

    headings = [heading for heading in page.xpath("(//h1)[position() <= 50]") if not _is_logo(heading)]
    return max(headings, key=fitness, default=None)


def _is_logo(heading: Any) -> bool:
    return (
        not text_of(heading)
        or bool(re.search(r"\b(?:logo|brand|testata|site (?:title|name))\b", labels(heading)))
        or bool(heading.xpath(".//a[@href='/']"))
    )


def _standfirst(heading: Any) -> list[Paragraph]:
    """What stands beside the headline and is marked as its summary, even outside the article's element."""
    if heading is None:
        return []
    beside = [*list(heading.itersiblings(preceding=True))[:2][::-1], *list(heading.itersiblings())[:3]]
    marked = [element for element in beside if _STANDFIRST.search(labels(element))]
    marked += [element for element in beside if element is heading.getnext() and element.tag == "h2"]
    return [paragraph for element in dict.fromkeys(marked) for paragraph in _paragraphs(element, None)]


def _container(page: Any, heading: Any) -> Any:
    """The element that the page itself says holds the article."""
    own = [] if heading is None else list(heading.iterancestors("article"))
    bodies = page.xpath("//*[@itemprop='articleBody']")
    total = len(text_of(page))
    for candidates in (own, bodies if len(bodies) == 1 else [], page.iter("article"), page.iter("main")):
        largest = max(list(candidates)[:50], key=lambda element: len(text_of(element)), default=None)
        if largest is None:
            continue
        # A teaser, or a wrapper for the headline alone, holds little of the page's text.
        size = len(text_of(largest)) - (len(text_of(heading)) if largest in own else 0)
        if size * 3 > total or (size > 0 and (largest in bodies or len(largest.findall(".//p")) > 1)):
            return largest
    return None


def _paragraphs(container: Any, heading: Any) -> Iterator[Paragraph]:
    from lxml.etree import iterwalk  # type: ignore[import-untyped]

    kinds: list[BlockKind] = ["body"]
    parts: list[str] = []
    walk = iterwalk(container, events=("start", "end"))
    for event, element in walk:
        if element.tag in BLOCK_TAGS or element is container:
            lines = (_SPACES.sub(" ", line).strip() for line in "".join(parts).split("\0"))
            yield from (Paragraph(text, kinds[-1]) for text in "\n".join(lines).strip().split("\n\n") if text)
            parts = []
        mark = {"br": "\0", "q": "“" if event == "start" else "”"}.get(element.tag, "")
        if event == "start":
            is_heading = element.tag in _HEADINGS and kinds[-1] == "body"
            kinds.append(
                "quotation" if element.tag == "blockquote" else "headline" if is_heading else kinds[-1]
            )
            if element is heading or element.tag == "head":
                walk.skip_subtree()
            else:
                parts += [mark, element.text or ""]
        else:
            kinds.pop()
            parts += [mark if element.tag == "q" else "", element.tail or ""]


def _main_text(page: Any, paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Where the markup does not tell, keep the stretch of the page that trafilatura takes for the article.

    Its own text is not used, since it drops and reorders short paragraphs.
    """
    if sum(len(paragraph.text) for paragraph in paragraphs) < _MIN_JUDGED_CHARS:
        return paragraphs
    if page.xpath("count(//*)") > _MAX_JUDGED_TAGS or not page.xpath("//body//div | //body//table"):
        return paragraphs
    with warnings.catch_warnings(action="ignore"):  # about proxies, for downloads that are never made
        from trafilatura import extract

    chosen = _letters(extract(page, include_comments=False, fast=True) or "")
    kept = [at for at, paragraph in enumerate(paragraphs) if _letters(paragraph.text)[:80] in chosen]
    return paragraphs[kept[0] : kept[-1] + 1] if kept else paragraphs


def _letters(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "", text)
