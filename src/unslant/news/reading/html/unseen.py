"""What a web page holds but does not say: struck and hidden text, scripts, and a word processor's notes."""

import re
from collections.abc import Mapping
from typing import Any

from unslant.news.reading.html.appearance import Look
from unslant.news.reading.html.elements import (
    HEADINGS,
    Size,
    empty,
    is_marked_as_body,
    is_stopped,
    labels,
    sizes,
    text_of,
)

_UNSEEN_TAGS = frozenset(
    """script style noscript template svg iframe object video audio canvas select textarea button label dialog
    title xml rt rp""".split()  # noqa: SIM905
)
# As Word, LibreOffice and Google Docs mark notes, comments, bullets and tables of contents.
_NOTE_LINK = re.compile(
    r"#(?:cmnt|ftnt|_ftn|_edn|_mso(?:com|anchor)|sd(?:foot|end)note|fn)(?:_?ref)?[-_:]?\d"
)
_MAX_NOTE_MARK_CHARS = 8
_ADDED_STYLE = re.compile(r"mso-list:\s*ignore|mso-element:\s*(?:comment|header|footer)", re.IGNORECASE)
_ADDED_CLASS = re.compile(r"\b(?:msocom(?:txt|anchor)|MsoCommentText|MsoToc\d|ListLabel_|annotation_style)")
_FOLDED_LABEL = re.compile(
    r"\b(?:more|continua|collaps\w+|accordion|expand\w*|tab|panel|page|pagina|resto?)\b"
)


def clear_unseen(page: Any, looks: Mapping[Any, Look]) -> None:
    """Empty those elements of the lxml tree `page`. `looks` has the look of each."""
    for link in page.xpath("//p/a[starts-with(@href, '#cmnt_ref')]"):
        if (comment := link.getparent()) is not None and (box := comment.getparent()) is not None:
            empty(box if box.tag == "div" and box[0] is comment else comment)  # Google Docs gives each a div
    for element in list(page.iterdescendants()):
        if element.tag == "button" and next(element.iterancestors(*HEADINGS), None) is not None:
            continue  # the subhead of a section that folds
        if element.tag in _UNSEEN_TAGS or looks[element].is_struck or _is_added(element):
            empty(element)
    size = sizes(page)
    for element in list(page.iterdescendants()):
        if looks[element].is_hidden and not _is_folded(element, size[element], size[page]):
            empty(element)


def _is_added(element: Any) -> bool:
    """Whether a word processor wrote it, and not the author."""
    margin = (element.get("title") or element.get("type", "")).lower()
    return bool(
        (_NOTE_LINK.match(element.get("href", "")) and len(text_of(element)) <= _MAX_NOTE_MARK_CHARS)
        or _ADDED_STYLE.search(element.get("style", ""))
        or _ADDED_CLASS.search(element.get("class", ""))
        or element.get("showingplchdr") == "t"
        or (element.tag == "div" and margin in ("header", "footer"))
    )


def _is_folded(element: Any, size: Size, whole: Size) -> bool:
    """Whether a hidden element is one that a script shows: the page itself, or the rest of the article."""
    if element.tag in ("body", "main", "article") or is_marked_as_body(element):
        return True
    if any(map(_FOLDED_LABEL.search, labels(element))):
        return is_stopped(text_of(element))
    if element.find(".//p") is None:
        return False
    is_in_article = any(each.tag == "article" or is_marked_as_body(each) for each in element.iterancestors())
    is_among_text = any(
        each is not None and each.tag == "p" for each in (element.getprevious(), element.getnext())
    )
    return is_in_article or is_among_text or size.unlinked * 2 > whole.unlinked
