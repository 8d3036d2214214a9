"""A Word file -> its paragraphs, as they read with every tracked change accepted."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from unslant.core.errors import UnslantError
from unslant.core.readers.office import blaming
from unslant.news.reading.blocks import BlockKind, Paragraph, check_length
from unslant.news.reading.plain import MAX_HEADLINE_CHARS

MAX_XML_BYTES = 30_000_000  # it is parsed whole, into many times its size

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# Word saves each text box twice, the second time as a fallback.
_LEFT_OUT = {"del", "moveFrom", "Fallback", "pPr", "rPr", "rt"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_HEADLINE_STYLE = re.compile(r"(?:title|subtitle|heading|headline|titolo|sottotitolo|occhiello|catenaccio)")
_QUOTATION_STYLE = re.compile(r"quot(?:e|ation)|citazione|block text")
_MAX_STYLE_DEPTH = 10


def docx_paragraphs(data: bytes, name: str) -> list[Paragraph]:
    from docx import Document

    with blaming(name):
        _check_parts(data, name)
        document = Document(io.BytesIO(data))
        kinds = _style_kinds(document.styles.element)
        paragraphs: list[Paragraph] = []
        length = 0
        for element, text in _paragraphs(document.element.body):
            if not (text := text.strip()):
                continue
            length += len(text)
            check_length(length, name)
            kind = kinds.get(_value(element, "pPr", "pStyle"), "body")
            is_title = not paragraphs and len(text) <= MAX_HEADLINE_CHARS and _is_bold(element)
            if kind == "body" and (is_title or _value(element, "pPr", "outlineLvl") not in ("", "9")):
                kind = "headline"
            paragraphs.append(Paragraph(text, kind))
        return paragraphs


def _check_parts(data: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        sizes = (part.file_size for part in archive.infolist() if part.filename.endswith((".xml", ".rels")))
        if sum(sizes) > MAX_XML_BYTES:
            raise UnslantError(
                f"{name} unzips to more than the limit of {MAX_XML_BYTES // 10**6} MB of XML. "
                "Save the article as plain text."
            )
        is_strict = b"purl.oclc.org/ooxml" in archive.read("_rels/.rels")
        if is_strict or b"wordprocessingml.document.main" not in archive.read("[Content_Types].xml"):
            raise UnslantError(
                f"{name} is a Word template, a file with macros or Strict Open XML. "
                "Save it as an ordinary .docx."
            )


def _paragraphs(container: Any) -> Iterator[tuple[Any, str]]:
    carried: list[str] = []
    for element in _within(container, ("p",)):
        boxes = []
        for part in _within(element, ("t", "txbxContent", *_CHARACTERS)):
            if _tag(part) == "txbxContent":
                boxes.append(part)
            else:
                carried.append(_CHARACTERS.get(_tag(part)) or (part.text or "").replace("\n", " "))
        for box in boxes:
            yield from _paragraphs(box)
        # Deleting a paragraph's mark joins it to the next.
        if element.find(f"{_W}pPr/{_W}rPr/{_W}del") is None:
            yield element, "".join(carried)
            carried = []
    if carried:
        yield container, "".join(carried)


def _within(element: Any, tags: tuple[str, ...]) -> Iterator[Any]:
    """The outermost elements with these tags, through tables, links, fields and insertions."""
    for child in element:
        tag = _tag(child)
        if tag in tags:
            yield child
        elif tag not in _LEFT_OUT and not (tag == "r" and _is_on(child, "vanish")):
            yield from _within(child, tags)


def _style_kinds(styles: Any) -> dict[str, BlockKind]:
    """By name, since an Italian Word calls the style `heading 1` but gives it the id `Titolo1`."""
    by_id = {style.get(f"{_W}styleId"): style for style in styles.iterfind(f"{_W}style")}
    kinds: dict[str, BlockKind] = {}
    for key, style in by_id.items():
        for _ in range(_MAX_STYLE_DEPTH):
            label = _value(style, "name").lower()
            if _HEADLINE_STYLE.match(label) or _QUOTATION_STYLE.search(label):
                kinds[key] = "headline" if _HEADLINE_STYLE.match(label) else "quotation"
                break
            if (style := by_id.get(_value(style, "basedOn"))) is None:
                break
    return kinds


def _is_bold(paragraph: Any) -> bool:
    runs = [run for run in _within(paragraph, ("r",)) if run.findtext(f"{_W}t", "").strip()]
    return bool(runs) and all(_is_on(run, "b") for run in runs)


def _is_on(run: Any, switch: str) -> bool:
    element = run.find(f"{_W}rPr/{_W}{switch}")
    return element is not None and element.get(f"{_W}val") not in ("0", "false", "off")


def _value(element: Any, *path: str) -> str:
    found = element.find("/".join(_W + step for step in path))
    return "" if found is None else str(found.get(f"{_W}val", ""))


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]
