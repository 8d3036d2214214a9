"""What a web page shows besides its article. Nothing is left out without a sign that it is not the body."""

import re
import unicodedata
from itertools import chain
from typing import Any

from unslant.news.reading.html.elements import (
    BLOCK_TAGS,
    HEADINGS,
    MAX_TEASER_CHARS,
    child_blocks,
    empty,
    is_marked_as_body,
    is_stopped,
    labels,
    sizes,
    text_of,
)

# "Leggi anche" may also open a sentence of the body, or be followed by one.
_NOTICE = re.compile(
    r"[^\w«“\"]*(?:(?:leggi|guarda|vedi) anche\b(?!(?: \w[^:]*|.*[.?!] .*)\.$)|ti potrebbe(?:ro)? interessare"
    r"|potrebbe(?:ro)? interessarti|(?:articoli|notizie) correlat[ie]|(?:i |le )?più lett[ie]$|pubblicità$"
    r"|tutti i diritti (?:sono )?riservati|iscriviti alla (?:nostra )?newsletter"
    r"|(?:questo|il nostro) sito (?:web )?(?:usa|utilizza)|(?:usiamo|utilizziamo) (?:i )?cookie)|©",
    re.IGNORECASE,
)
_MAX_NOTICE_CHARS = 300
_CLUTTER_TAGS = {"nav", "menu", "figcaption"}
_CLUTTER_ROLES = {"navigation", "banner", "contentinfo", "dialog", "alertdialog", "search"}
_CLUTTER_LABEL = re.compile(
    r"\b(?:cookies?\w*|consent|gdpr|iubenda|onetrust|didomi|comments|commentlist|disqus|related\w*"
    r"|comment (?:list|body|area|section|form|respond|thread|item|\d+)|correlat[ie]|leggi ?anche|recommended"
    r"|outbrain|taboola|piu letti|most read)\b"
)
# These are also found on what encloses the article, as in `layout-banner`.
_DOUBTFUL_LABEL = re.compile(
    r"\b(?:read ?also|share|sharing|sharedaddy|condividi|newsletter|nav|navbar|navigation|menu|breadcrumbs?"
    r"|masthead|banner|ads?|adv|advert\w*|pubblicita|sponsor\w*|promo|popup|modal|tags|byline|author|caption"
    r"|didascalia|copyright|subscribe|abbonati|sr only|screen reader)\b"
)
# And these on parts of it: a fact box, a correction, a lawyer's comment, a post that it quotes.
_BOX_LABEL = re.compile(r"\b(?:aside|complementary|sidebar|footer|read ?more|social|autore|comment[io]?)\b")
_EDITORIAL_LABEL = re.compile(r"\b(?:not[ae]|quote|legale?|editors?|redazione|case|caso)\b")
_MARGINS = {"aside", "complementary", "sidebar", "footer"}
_COMMENTS_HEADING = re.compile(
    r"(?:\d+ |nessun )?commenti(?: \(\d+\))?|(?:1|un|nessun|(?:lascia|scrivi) un) commento"
    r"|(?:i )?commenti de(?:i lettori|gli utenti)",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"\w[»”\"]?[.!?]")
_MIN_TITLE_CHARS = 25


def is_notice(line: str) -> bool:
    """Whether the site says this to its reader: "Leggi anche", or a notice of cookies or copyright."""
    return len(line) < _MAX_NOTICE_CHARS and bool(_NOTICE.match(line))


def clear_clutter(page: Any, heading: Any, is_titled: bool) -> bool:
    """Empty the menus, banners, teasers and comments, and say whether there were any.

    Args:
        page: An lxml tree.
        heading: The element of the article's headline, or None.
        is_titled: Whether the page's title says the same, so that another h1's article is another story.
    """
    size, cleared = sizes(page), _Page(page, heading, is_titled).clutter()
    for element in cleared:
        empty(element)
    for element in cleared:
        if element.tag in BLOCK_TAGS and size[element].linked:
            _clear_heading_of(element, heading)
    return bool(cleared)


def _clear_heading_of(links: Any, headline: Any) -> None:
    """Empty the heading that had nothing under it but these links."""
    while links.getprevious() is None and links.getparent() is not None and not text_of(links.getparent()):
        links = links.getparent()
    heading = links.getprevious()
    if heading is None or heading.tag not in HEADINGS or heading is headline or is_stopped(text_of(heading)):
        return
    for following in chain([heading], heading.itersiblings()):
        if following is not heading and following.tag in HEADINGS:
            break
        if (following is not heading and text_of(following)) or (following.tail or "").strip():
            return
    empty(heading)


class _Page:
    """In its methods, `is_inside` says whether an element stands within the article's text."""

    def __init__(self, page: Any, heading: Any, is_titled: bool) -> None:
        self._is_titled = is_titled
        self._page, self._heading, self._sizes = page, heading, sizes(page)
        self._has_article = heading is not None and next(heading.iterancestors("article"), None) is not None
        bodies = [element for element in page.iter(*BLOCK_TAGS) if is_marked_as_body(element)]
        self._bodies = set(bodies)
        # Teasers and comments are often marked as bodies too, so only one with most of the text is trusted.
        own = max(bodies, key=self._sizes.__getitem__, default=None)
        self._spared = {page, page.find("body")}
        for element in [
            heading,
            own if self._is_most(own) else None,
            *page.xpath("//*[@itemprop='articleBody'] | //main"),
        ]:
            while element is not None and element not in self._spared:
                self._spared.add(element)
                element = element.getparent()

    def clutter(self) -> list[Any]:
        """The outermost elements that are no part of the article."""
        found, pending = [], [(self._page, False)]
        while pending:
            element, is_inside = pending.pop()
            if element not in self._spared and self._is_clutter(element, is_inside):
                found.append(element)
            elif len(element):
                is_inside = is_inside or self._holds_body(element)
                pending += [(child, is_inside) for child in element]
        return found

    def _is_most(self, element: Any) -> bool:
        return element is not None and self._sizes[element].unlinked * 2 > self._sizes[self._page].unlinked

    def _holds_body(self, element: Any) -> bool:
        is_own = element in self._spared
        if element in self._bodies or (element.tag == "article" and (is_own or not self._has_article)):
            return True
        return is_own and any(is_stopped(text_of(each)) for each in element.iterfind("p"))

    def _is_clutter(self, element: Any, is_inside: bool) -> bool:
        size = self._sizes[element]
        if not any(size):
            return False
        if element.tag in _CLUTTER_TAGS or element.get("role") in _CLUTTER_ROLES:
            return True
        if element.tag == "a" and child_blocks(element):  # a teaser, whose link encloses its blocks
            return size.unlinked == 0
        if element.tag not in BLOCK_TAGS:
            is_labelled = element.tag == "time" or self._is_labelled(element, is_inside)
            return is_labelled and not _is_in_sentence(element)  # a word of a sentence may carry any class
        if element.tag == "header" and element.getparent().tag == "body" and size.linked:
            return True
        if self._is_labelled(element, is_inside):
            return True
        if child_blocks(element):
            return self._is_other_story(element, is_inside)
        if not self._is_link(element):
            return False
        above = element.getprevious()
        is_sentence = element.tag in ("p", "blockquote") and is_stopped(text_of(element))
        return not is_sentence or (above is not None and self._is_lead_in(above))

    def _is_link(self, element: Any) -> bool:
        return self._sizes[element].linked > 4 * self._sizes[element].unlinked

    def _is_lead_in(self, element: Any) -> bool:
        return not self._sizes[element].linked and is_notice(text_of(element))

    def _is_labelled(self, element: Any, is_inside: bool) -> bool:
        """Whether its class, id or tag calls it clutter, and its content does not say otherwise."""
        names, size = labels(element), self._sizes[element]
        if is_inside and (element in self._bodies or self._is_section(element, names)):
            return False
        if element.get("itemprop") == "comment" or any(map(_CLUTTER_LABEL.search, names)):
            return True
        is_wrapper = self._is_most(element) or len(element.findall("p")) > 3
        if any(map(_DOUBTFUL_LABEL.search, names)) and not is_wrapper:
            return True
        kinds = set(_BOX_LABEL.findall("|".join([*names, element.tag, element.get("role", "")])))
        if not kinds:
            return False
        if element.getparent().tag == "body" and kinds & _MARGINS:  # the page's own, unless the text goes on
            is_inside = is_inside and next(element.itersiblings("p"), None) is not None
        is_comment = any(kind.startswith("comment") for kind in kinds)
        heading = _opening_heading(element)
        if is_comment and ("commenti" in kinds or "comment" in names or _has_twin(element) or not is_inside):
            # Those of readers, unless a subhead says whose.
            return (
                heading is None
                or self._is_other_story(element, is_inside=False)
                or not (is_inside or element.tag == "section")
            )
        if not is_inside:
            return element.tag in ("aside", "footer") or not is_wrapper
        is_prose = size.unlinked > size.linked and _SENTENCE.search(text_of(element))
        return not is_prose or self._is_other_story(element, is_inside=False)

    def _is_section(self, element: Any, names: list[str]) -> bool:
        """Whether it is prose without links, and is an editor's note, or has an id made from its subhead."""
        if not names or self._sizes[element].linked or element.find(".//form") is not None:
            return False
        if (heading := _opening_heading(element)) is None:
            is_own = any(map(_EDITORIAL_LABEL.search, names)) or (element.tag, names) == ("p", ["comment"])
            return is_own and is_stopped(text_of(element))
        subhead = text_of(heading)  # of one word, it may be the widget's name
        is_slug = " " in subhead and _letters(subhead) == _letters(element.get("id", ""))
        is_own = is_slug or any(map(_EDITORIAL_LABEL.search, names))
        return is_own and is_stopped(text_of(element)) and not self._is_other_story(element, is_inside=False)

    def _is_other_story(self, element: Any, is_inside: bool) -> bool:
        """Whether the way it opens shows it to be readers' comments, a teaser or the site's next article."""
        heading = _opening_heading(element)
        if heading is not None and _COMMENTS_HEADING.fullmatch(text_of(heading)):
            return True
        if is_inside and element.tag not in ("article", "li"):
            return False
        if heading is not None and heading.tag == "h1" and element.tag == "article":
            return self._is_titled and self._has_article and not is_inside
        if self._sizes[element].unlinked >= MAX_TEASER_CHARS:
            return False
        if heading is not None:
            is_linked = self._is_link(heading) and element.tag != "section"
            return is_linked or (self._is_lead_in(heading) and not is_inside)
        first = next((child for child in element if any(self._sizes[child])), None)
        is_title = (
            first is not None and self._is_link(first) and self._sizes[first].linked >= _MIN_TITLE_CHARS
        )
        return (
            is_title and not (element.text or "").strip() and (element.tag == "article" or _has_twin(element))
        )


def _opening_heading(element: Any) -> Any:
    first = next(element.iterdescendants("p", *HEADINGS), None)
    return first if first is not None and first.tag != "p" else None


def _letters(text: str) -> str:
    return re.sub("[^a-z]", "", unicodedata.normalize("NFD", text.lower()))


def _has_twin(element: Any) -> bool:
    """Whether it is one of a list of like elements."""
    own = element.tag, element.get("class")
    beside = (each for each in (element.getprevious(), element.getnext()) if each is not None)
    return bool(own[1] or own[0] == "li") and any((each.tag, each.get("class")) == own for each in beside)


def _is_in_sentence(element: Any) -> bool:
    block = next(element.iterancestors(*BLOCK_TAGS))
    before = element.getparent().text if element.getprevious() is None else element.getprevious().tail
    beside = f"{before or ''} {element.tail or ''}".split()
    return block.tag in ("p", "blockquote", *HEADINGS) or len(beside) > 3
