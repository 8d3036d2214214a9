"""A saved web page -> the paragraphs of its article.

The headline is found, the clutter is emptied, and the article's extent is settled in what is left.
Nothing is left out without a sign that it is not the body: it may be the acquittal. That is why no
extraction library is used: trafilatura drops and reorders short paragraphs.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, groupby
from typing import Any

from unslant.core.errors import warn
from unslant.core.files.html import (
    BLOCK_TAGS,
    HEADINGS,
    MAX_TEASER_CHARS,
    Page,
    Placed,
    empty,
    is_marked_as_body,
    is_stopped,
    labels,
    sizes,
    text_of,
)
from unslant.core.files.paragraphs import Paragraph, Run

_SITE_NAME = re.compile(r"\s[|–—»·-]\s(?:\S+\s?){1,5}$")
_WORD_PROCESSOR = re.compile(r"LibreOffice|OpenOffice|Microsoft Word|Cocoa HTML Writer", re.IGNORECASE)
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
_TEXT_TAGS = {"p", "blockquote", *HEADINGS}
_MIN_SENTENCE_WORDS, _MIN_UNSTOPPED_WORDS = 3, 12


def web_article(page: Page, name: str) -> tuple[str, list[Paragraph]]:
    """Find a page's title, and the paragraphs of its article. `name` is the file's, for messages."""
    if _is_document(page.root):  # all of it is the article, and its <title> may be that of a template
        return "", [paragraph for _, paragraph in page.paragraphs()]
    title = _title(page)
    heading = _heading(page.root, title)
    # Then only a kicker can precede the heading, and another h1's article is another story.
    is_titled = heading is not None and _is_like(text_of(heading), title)
    has_clutter = _Clutter(page.root, heading, is_titled).clear()
    placed = list(page.paragraphs())
    if has_clutter:
        placed = _within_article(page.root, placed, heading, is_titled)
    paragraphs = list(_without_notices([paragraph for _, paragraph in placed]))
    if heading is not None and len(paragraphs) == 1:
        warn(f"{name} holds a headline but no text. If it has some, copy it into a plain text file.")
    return title, paragraphs


def _is_document(page: Any) -> bool:
    """Tell whether a word processor saved it. Google Docs names no generator."""
    generators = page.xpath(
        "//head/meta[@name='generator' or @name='Generator' or @name='GENERATOR']/@content"
    )
    return any(map(_WORD_PROCESSOR.match, generators)) or bool(
        page.xpath("//body[contains(@class, 'doc-content')]")
    )


def _title(page: Page) -> str:
    shared = page.root.xpath("string(//meta[@property='og:title']/@content)")
    title = " ".join((shared or page.title).split())
    bare = title[:-100] + _SITE_NAME.sub("", title[-100:])
    return bare if len(bare.split()) > 2 else title  # not "Valdirosa - Donna uccisa"


def _heading(page: Any, title: str) -> Any:
    """Find the heading that says what the title says, or else the first h1: another may be a subhead."""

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
    """Leave out notices, and the headline's repeats, which pages put in a bar that stays in view."""
    headline = paragraphs[0].text if paragraphs and paragraphs[0].kind == "headline" else None
    for at, paragraph in enumerate(paragraphs):
        first, *others = paragraph.text.split("\n")
        if _is_notice(first):  # lines of the body may follow it
            if rest := "\n".join(filter(is_stopped, others)):
                yield replace(paragraph, runs=[Run(rest)])
        elif at == 0 or paragraph.kind != "headline" or paragraph.text != headline:
            yield paragraph


def _is_notice(line: str) -> bool:
    """Tell whether the site says this to its reader: "Leggi anche", or a notice of cookies or copyright."""
    return len(line) < _MAX_NOTICE_CHARS and bool(_NOTICE.match(line))


class _Clutter:
    """What a page shows besides its article. `is_inside` says that an element is within its text."""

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

    def clear(self) -> bool:
        """Empty the menus, banners, teasers and comments, and say whether there were any."""
        found, pending = [], [(self._page, False)]
        while pending:
            element, is_inside = pending.pop()
            if element not in self._spared and self._is_clutter(element, is_inside):
                found.append(element)
            elif len(element):
                is_inside = is_inside or self._holds_body(element)
                pending += [(child, is_inside) for child in element]
        for element in found:
            empty(element)
        for element in found:
            if element.tag in BLOCK_TAGS and self._sizes[element].linked:
                _clear_heading_of(element, self._heading)
        return bool(found)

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
        if element.tag == "a" and _child_blocks(element):  # a teaser, whose link encloses its blocks
            return size.unlinked == 0
        if element.tag not in BLOCK_TAGS:
            is_labelled = element.tag == "time" or self._is_labelled(element, is_inside)
            return is_labelled and not _is_in_sentence(element)  # a word of a sentence may carry any class
        if element.tag == "header" and element.getparent().tag == "body" and size.linked:
            return True
        if self._is_labelled(element, is_inside):
            return True
        if _child_blocks(element):
            return self._is_other_story(element, is_inside)
        if not self._is_link(element):
            return False
        above = element.getprevious()
        is_sentence = element.tag in ("p", "blockquote") and is_stopped(text_of(element))
        return not is_sentence or (above is not None and self._is_lead_in(above))

    def _is_link(self, element: Any) -> bool:
        return self._sizes[element].linked > 4 * self._sizes[element].unlinked

    def _is_lead_in(self, element: Any) -> bool:
        return not self._sizes[element].linked and _is_notice(text_of(element))

    def _is_labelled(self, element: Any, is_inside: bool) -> bool:
        """Tell whether its class, id or tag calls it clutter, and its content does not say otherwise."""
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
        """Tell whether it is unlinked prose that is an editor's note, or has an id made from its subhead."""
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
        """Tell whether it opens as readers' comments, a teaser or the site's next article do."""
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


def _child_blocks(element: Any) -> list[Any]:
    return [child for child in element if child.tag in BLOCK_TAGS]


def _opening_heading(element: Any) -> Any:
    first = next(element.iterdescendants("p", *HEADINGS), None)
    return first if first is not None and first.tag != "p" else None


def _letters(text: str) -> str:
    return re.sub("[^a-z]", "", unicodedata.normalize("NFD", text.lower()))


def _has_twin(element: Any) -> bool:
    """Tell whether it is one of a list of like elements."""
    own = element.tag, element.get("class")
    beside = (each for each in (element.getprevious(), element.getnext()) if each is not None)
    return bool(own[1] or own[0] == "li") and any((each.tag, each.get("class")) == own for each in beside)


def _is_in_sentence(element: Any) -> bool:
    block = next(element.iterancestors(*BLOCK_TAGS))
    before = element.getparent().text if element.getprevious() is None else element.getprevious().tail
    beside = f"{before or ''} {element.tail or ''}".split()
    return block.tag in ("p", "blockquote", *HEADINGS) or len(beside) > 3


def _within_article(page: Any, placed: list[Placed], heading: Any, is_titled: bool) -> list[Placed]:
    """Keep all from the headline to the end of the article's element, and prose that may carry it on."""
    bodies = [element for element in page.iter(*BLOCK_TAGS) if is_marked_as_body(element)]
    root = _root(page, heading, bodies)
    own = {element for part in (root, heading) if part is not None for element in part.iter()}
    inside = [at for at, (block, _) in enumerate(placed) if block in own] or [0]
    above, below = placed[: inside[0]], placed[inside[-1] + 1 :]
    if is_titled:
        above = [each for each in above if each[0].getparent() is heading.getparent()]
    else:
        above = _carrying_on(above, root, bodies, is_followed=True)
    return above + placed[inside[0] : inside[-1] + 1] + _carrying_on(below, root, bodies, is_followed=False)


def _root(page: Any, heading: Any, bodies: list[Any]) -> Any:
    """Find the `article` around the headline; or else what is around the most prose."""
    articles = [] if heading is None else list(heading.iterancestors("article"))
    if articles and len(articles[-1].findall(".//p")) > 1:
        return articles[-1]
    size = sizes(page)
    prose: dict[Any, int] = {}
    for element in page.iter(*BLOCK_TAGS.difference(HEADINGS)):
        holder = element.getparent() if element.tag in ("p", "blockquote", "li") else element
        own = size[element].unlinked - sum(size[child].unlinked for child in _child_blocks(element))
        prose[holder] = prose.get(holder, 0) + own
    most = max(prose, key=prose.__getitem__)
    around = [most, *most.iterancestors()]
    declared = [each for each in around if each.tag == "article" or each in bodies]
    if declared:
        return declared[-1]
    shared = set() if heading is None else set(heading.iterancestors())
    return next((each for each in around if each in shared), most.getparent() if most is not page else page)


def _carrying_on(placed: list[Placed], root: Any, bodies: list[Any], is_followed: bool) -> list[Placed]:
    """Keep whole parts of the page outside `root`: those with prose, and their subheads."""
    around = set(root.iterancestors())
    marked = {element for body in bodies for element in body.iter()}

    def part_of(paragraph: Placed) -> Any:
        line = [paragraph[0], *paragraph[0].iterancestors()]
        return next((each for each in line if each in around or each.getparent() in around), line[0])

    kept: list[Placed] = []
    for part, group in groupby(reversed(placed), part_of):
        members = list(group)
        is_prose = part.tag in _TEXT_TAGS or any(_is_prose(paragraph.text) for _, paragraph in members)
        is_followed = (is_prose or (is_followed and len(members) == 1)) and _may_carry_on(part, root)
        kept += members if is_followed else [each for each in members if each[0] in marked]
    return kept[::-1]


def _is_prose(text: str) -> bool:
    return len(text.split()) >= (_MIN_SENTENCE_WORDS if is_stopped(text) else _MIN_UNSTOPPED_WORDS)


def _may_carry_on(part: Any, root: Any) -> bool:
    """Allow, outside an `article`, only what stands next to it and is not named as something else."""
    if root.tag != "article" or any(each.tag == "main" for each in part.iterancestors()):
        return True
    is_beside = root.getparent() in (part, part.getparent())
    return is_beside and (part.tag != "div" or labels(part) in ([], labels(root)))
