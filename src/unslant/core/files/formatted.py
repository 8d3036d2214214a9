"""A web page or a Word file -> all of its paragraphs, as plain text."""

import io
from typing import Any

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError
from unslant.core.files.documents import whole_text
from unslant.core.files.office import blaming, office_kind, whole_bytes
from unslant.core.files.text import display_name, format_suffix, open_bytes, read_lines

FORMATTED_SUFFIXES = (".html", ".htm", ".xhtml", ".docx")

_UNSEEN = "//head | //script | //style | //template | //noscript | //del | //*[@hidden]"
_BLOCKS = (
    *("p", "div", "li", "tr", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "blockquote"),
    *("section", "article", "header", "footer", "address", "hr"),
)
_BREAK = "\u2029"  # a line break in the source is only a space


def read_paragraphs(path: StrPath) -> list[str]:
    name = display_name(path)
    found = _of_word_file(path, name) if format_suffix(path) == ".docx" else _of_page(path, name)
    return [text for paragraph in found if (text := " ".join(paragraph.split()))]


def _of_page(path: StrPath, name: str) -> list[str]:
    from lxml import html  # type: ignore[import-untyped]

    source = whole_text(read_lines(path), name).encode()
    with blaming(name):
        page = html.document_fromstring(source, html.HTMLParser(encoding="utf-8", huge_tree=True))
    for element in page.xpath(_UNSEEN):
        element.text, element[:] = "", []
    for element in page.iter(*_BLOCKS, "td", "th", "br"):
        mark = _BREAK if element.tag in _BLOCKS else " "
        element.text, element.tail = mark + (element.text or ""), mark + (element.tail or "")
    return list(page.text_content().split(_BREAK))


def _of_word_file(path: StrPath, name: str) -> list[str]:
    from docx import Document

    with open_bytes(path) as (_, stream):
        data = whole_bytes(stream, name)
    if office_kind(data, name) != "docx":
        raise UnslantError(f"{name} is a workbook. End its name in .xlsx.")
    with blaming(name):
        body: Any = Document(io.BytesIO(data)).element.body
        paragraphs: dict[Any, str] = {}
        # Word saves each text box twice, the second time as a fallback.
        for run in body.xpath(".//w:r[not(ancestor::w:moveFrom | ancestor::*[local-name() = 'Fallback'])]"):
            for paragraph in run.xpath("ancestor::w:p[1]"):
                paragraphs[paragraph] = paragraphs.get(paragraph, "") + run.text
    return list(paragraphs.values())
