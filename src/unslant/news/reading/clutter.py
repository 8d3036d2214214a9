"""What a web page holds besides its article."""

import re
from typing import Any

BLOCK_TAGS = frozenset(
    """address article blockquote body caption center dd details div dl dt fieldset figure form header
    h1 h2 h3 h4 h5 h6 hgroup hr html li main ol p pre section summary table tbody td th tr ul""".split()  # noqa: SIM905
)
_UNSEEN_TAGS = frozenset(
    """script style noscript template svg math iframe object embed video audio canvas select textarea button
    label dialog title""".split()  # noqa: SIM905
)
_CLUTTER_TAGS = {"nav", "aside", "footer", "menu", "figcaption"}
_CLUTTER_ROLES = {"navigation", "banner", "contentinfo", "complementary", "dialog", "alertdialog", "search"}
_CLUTTER_LABEL = re.compile(
    r"\b(?:cookies?\w*|consent|gdpr|iubenda|onetrust|didomi|comments?|comment[io]|disqus|related|correlat[ie]"
    r"|leggi ?anche|recommended|outbrain|taboola|piu letti|most read)\b"
)
# These are also found on the article's own text, as in `article-body ads-enabled`.
_DOUBTFUL_LABEL = re.compile(
    r"\b(?:read ?(?:more|also)|share|sharing|social|condividi|newsletter|nav|navbar|navigation|menu"
    r"|breadcrumbs?|sidebar|footer|masthead|banner|ads?|adv|advert\w*|pubblicita|sponsor\w*|promo|popup|modal"
    r"|tags|byline|author|autore|caption|didascalia|copyright|subscribe|abbonati|sr only|screen reader)\b"
)
# Classes that say what an element has or how it is filed, not what it is.
_INCIDENTAL_CLASS = re.compile(r"(?<!\S)(?:has|with|no|is|tag|category)[-_]\S*")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_NOTICE = re.compile(
    r"\W*(?:(?:leggi|guarda|vedi) anche|ti potrebbe(?:ro)? interessare|potrebbe(?:ro)? interessarti"
    r"|articoli correlati|tutti i diritti (?:sono )?riservati|pubblicità$"
    r"|(?:questo|il nostro) sito (?:web )?(?:usa|utilizza)|(?:usiamo|utilizziamo) (?:i )?cookie)|©",
    re.IGNORECASE,
)
_MAX_NOTICE_CHARS = 300


def text_of(element: Any) -> str:
    return " ".join(element.xpath("string()").split())


def labels(element: Any) -> str:
    """The words of its class and id."""
    names = _INCIDENTAL_CLASS.sub("", f"{element.get('class', '')} {element.get('id', '')}")
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", names).lower()


def clear_unseen(page: Any) -> None:
    for element in list(page.iterdescendants()):
        is_hidden = element.get("hidden") is not None or _HIDDEN.search(element.get("style", ""))
        # Some pages hide their whole body until a script has run.
        if element.tag in _UNSEEN_TAGS or (is_hidden and element.tag not in ("body", "main", "article")):
            _empty(element)
        elif element.tag == "br":
            element.text = " "


def clear_clutter(page: Any, heading: Any) -> None:
    """Empty the menus, banners, comments and lists of links. What encloses the article is never one."""
    spared = {page, page.find("body")}
    for element in [heading, *page.xpath("//*[@itemprop='articleBody'] | //main")]:
        while element is not None and element not in spared:
            spared.add(element)
            element = element.getparent()
    sizes = _sizes(page)
    prose = sizes[page][0] - sizes[page][1]
    dropped: set[Any] = set()
    for element in list(page.iterdescendants()):
        if element.getparent() in dropped or element.getparent() is None:
            dropped.add(element)
        elif element not in spared and _is_clutter(element, *sizes[element], prose):
            dropped.add(element)
            _empty(element)


def _sizes(page: Any) -> dict[Any, tuple[int, int]]:
    """Each element's characters of text, and how many of them are in links, counted in one pass."""
    sizes: dict[Any, tuple[int, int]] = {}
    for element in reversed(list(page.iter())):
        size = len((element.text or "").strip())
        size += sum(sizes[child][0] + len((child.tail or "").strip()) for child in element)
        is_link = element.tag == "a" and element.get("href") is not None
        sizes[element] = size, size if is_link else sum(sizes[child][1] for child in element)
    return sizes


def _is_clutter(element: Any, size: int, linked: int, page_prose: int) -> bool:
    if element.tag in _CLUTTER_TAGS or element.get("role") in _CLUTTER_ROLES:
        return True
    if element.tag == "header" and element.getparent().tag == "body" and linked:
        return True
    is_block = element.tag in BLOCK_TAGS
    label = labels(element)
    is_wrapper = (size - linked) * 2 > page_prose or len(element.findall("p")) > 3
    is_labelled = _CLUTTER_LABEL.search(label) or (_DOUBTFUL_LABEL.search(label) and not is_wrapper)
    # A word of a sentence may carry any class.
    if (is_labelled or element.tag == "time") and (is_block or not _is_in_sentence(element)):
        return True
    if element.tag == "a":  # a teaser, whose link encloses its blocks
        return linked > 0 and any(child.tag in BLOCK_TAGS for child in element)
    if not is_block or not size:
        return False
    is_leaf = not any(child.tag in BLOCK_TAGS for child in element)
    if is_leaf and linked > size * 0.8:
        return not (element.tag == "p" and text_of(element).endswith("."))
    return is_leaf and size < _MAX_NOTICE_CHARS and bool(_NOTICE.match(text_of(element)))


def _is_in_sentence(element: Any) -> bool:
    block = next(element.iterancestors(*BLOCK_TAGS))
    return block.tag in ("p", "h1", "h2", "h3") or len((element.tail or "").split()) > 3


def _empty(element: Any) -> None:
    """It stays in the tree, so that the text on its two sides does not run together."""
    element.clear(keep_tail=True)
    if element.tag in _CLUTTER_TAGS:
        element.tag = "div"
