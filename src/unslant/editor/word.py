"""Word's tracked changes: an edited article with its own, and a test for somebody else's."""

import io
import re
import zipfile
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import count
from typing import Any

from unslant.editor.schemas import Part
from unslant.news.guard.check import MAX_CHARS
from unslant.news.reading.layout import plain_blocks
from unslant.news.report import Stretch, changes

AUTHOR = "unslant"

_NOT_IN_XML = re.compile("[\x00-\x08\x0e-\x1f\ufffe\uffff]")
_LINE_END = re.compile("\r\n|[\r\v\f]")
_LINE_GAP = re.compile(r"(\n\s*)")
_REVISION = re.compile(rb"<\w+:(?:ins|del|moveTo|commentReference)[ >/]")
_MARKS = {"added": "w:ins", "removed": "w:del"}


def tracked_docx(headline: Sequence[Part], body: Sequence[Part]) -> bytes:
    from docx import Document
    from docx.oxml.ns import qn

    document, numbers, now = Document(), count(1), datetime.now(UTC).replace(microsecond=0)
    properties = document.core_properties
    properties.author = properties.comments = properties.last_modified_by = ""
    properties.created = properties.modified = now
    for language in document.styles.element.iter(qn("w:lang")):
        language.set(qn("w:val"), "it-IT")
    title = list(_stretches(headline))
    paragraphs = [("Title", title), *(("Normal", each) for each in _paragraphs(list(_stretches(body))))]
    for style, stretches in paragraphs:
        if any(each.text.strip() for each in stretches):
            paragraph = document.add_paragraph(style=style)
            for kind, text in stretches:
                run = paragraph.add_run(text)
                if kind in _MARKS:
                    _track(run.element, _MARKS[kind], next(numbers), now)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def has_revisions(data: bytes) -> bool:
    """Tell whether a Word file that has proved readable holds pending changes or comments."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = (name for name in archive.namelist() if re.fullmatch(r"word/document\d*\.xml", name))
        return any(_REVISION.search(archive.read(name)) for name in parts)


def tracked(was: str, text: str) -> list[Stretch]:
    """Split a change by words, but leave a long one whole, since comparing takes quadratic time."""
    is_short = max(len(text), len(was)) <= MAX_CHARS
    return changes(was, text) if is_short else [Stretch("removed", was), Stretch("added", text)]


def _stretches(parts: Sequence[Part]) -> Iterator[Stretch]:
    for part in parts:
        text, was = _cleaned(part.text), _cleaned(part.text if part.was is None else part.was)
        yield from [Stretch("kept", text)] if text == was else tracked(was, text)


def _cleaned(text: str) -> str:
    return _NOT_IN_XML.sub("", _LINE_END.sub("\n", text))


def _paragraphs(stretches: Sequence[Stretch]) -> list[list[Stretch]]:
    """A line end parts paragraphs, unless it only wraps one."""
    blocks = plain_blocks("".join(text for kind, text in stretches if kind != "removed"))
    starts, offset = [block.start for block in blocks], 0
    paragraphs: list[list[Stretch]] = [[]]
    for kind, text in stretches:
        for piece in _LINE_GAP.split(text) if kind == "kept" else [text]:
            at = bisect_right(starts, offset) - 1
            if kind != "kept" or "\n" not in piece:
                paragraphs[-1].append(Stretch(kind, piece))
            elif at >= 0 and offset < blocks[at].end:
                paragraphs[-1].append(Stretch(kind, " "))
            else:
                paragraphs.append([])
            offset += 0 if kind == "removed" else len(piece)
    return [[each for each in paragraph if each.text] for paragraph in paragraphs]


def _track(run: Any, tag: str, number: int, when: datetime) -> None:
    from docx.oxml.ns import qn
    from docx.oxml.parser import OxmlElement

    date = when.strftime("%Y-%m-%dT%H:%M:%SZ")
    mark = OxmlElement(tag, {qn("w:id"): str(number), qn("w:author"): AUTHOR, qn("w:date"): date})
    run.addprevious(mark)
    mark.append(run)
    for text in run.findall(qn("w:t")) if tag == "w:del" else ():
        text.tag = qn("w:delText")
