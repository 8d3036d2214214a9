"""What can be asked of any element of a web page's lxml tree."""

import re
from typing import Any, NamedTuple

from unslant.news.reading.mending import CUT

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCK_TAGS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure
    footer form header h1 h2 h3 h4 h5 h6 hgroup hr html legend li main menu nav ol p pre section summary table
    tbody td th tr ul""".split()  # noqa: SIM905
)
MAX_TEASER_CHARS = 500

_SENTENCE_END = re.compile(r"[.!?…][\s»”\"’)\]]*$")
_BODY_LABEL = re.compile(
    r"(?:article|articolo|entry|post|story|news) (?:body|content|text|testo)|(?:corpo|testo) articolo"
    r"|aggiornamento|rettifica|update|paywall(?:ed)?(?: content)?|(?:premium|subscriber) content"
)
# Names that say what an element has or how it is filed, or that were made from its subhead's words.
_INCIDENTAL_NAME = re.compile(
    r"^(?:has|with|no|is|tag|category) |\b(?:enabled|disabled|allowed|free|comments (?:open|closed))$"
    r"|\b(?:il|lo|la|gli|le|una?|di|de[il]|dell[aeo]?|degli|su[il]?|sull[aeo]|nel|per|con|e)"
    r" (?!piu|lettori|utenti|stesso)"
)


class Size(NamedTuple):
    """An element's characters of text."""

    unlinked: int
    linked: int


def text_of(element: Any) -> str:
    return " ".join(element.xpath("string()").replace(CUT, "").split())


def is_stopped(text: str) -> bool:
    """Whether it ends as a sentence does."""
    return bool(_SENTENCE_END.search(text[-20:]))


def labels(element: Any) -> list[str]:
    """Its classes and its id, each as words in lower case."""
    own_id = "" if element.tag in HEADINGS else element.get("id", "")  # made from the heading's words
    names = (
        re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).lower().strip()
        for name in f"{element.get('class', '')} {own_id}".split()
    )
    return [name for name in names if not _INCIDENTAL_NAME.search(name)]


def is_marked_as_body(element: Any) -> bool:
    return element.get("itemprop") == "articleBody" or any(map(_BODY_LABEL.fullmatch, labels(element)))


def child_blocks(element: Any) -> list[Any]:
    return [child for child in element if child.tag in BLOCK_TAGS]


def sizes(page: Any) -> dict[Any, Size]:
    """The size of every element, counted in one pass."""
    found: dict[Any, Size] = {}
    for element in reversed(list(page.iter())):
        texts = [element.text, *(child.tail for child in element)]
        unlinked = sum(len((text or "").replace(CUT, "").strip()) for text in texts)
        unlinked += sum(found[child].unlinked for child in element)
        linked = sum(found[child].linked for child in element)
        href = element.get("href") if element.tag == "a" else None
        # A subhead may link to itself, and a link that is never closed runs to the page's end.
        is_own = href is not None and "#" in href[:-1] and element.getparent().tag in HEADINGS
        is_link = href is not None and not is_own and unlinked < MAX_TEASER_CHARS
        found[element] = Size(0, linked + unlinked) if is_link else Size(unlinked, linked)
    return found


def empty(element: Any) -> None:
    """Take out its content. It stays in the tree, so that the paragraphs on its two sides stay apart."""
    element.clear(keep_tail=True)
    element.text = CUT
