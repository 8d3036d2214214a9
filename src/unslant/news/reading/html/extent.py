"""Where the article starts and ends on a page that has more than the article."""

from itertools import groupby
from typing import Any

from unslant.news.reading.html.elements import (
    BLOCK_TAGS,
    HEADINGS,
    child_blocks,
    is_marked_as_body,
    is_stopped,
    labels,
    sizes,
)
from unslant.news.reading.paragraphs import Paragraph

Placed = tuple[Any, Paragraph]  # a paragraph, after the block element that it is in

_TEXT_TAGS = {"p", "blockquote", *HEADINGS}
_MIN_SENTENCE_WORDS, _MIN_UNSTOPPED_WORDS = 3, 12


def within_article(page: Any, placed: list[Placed], heading: Any, is_titled: bool) -> list[Placed]:
    """All from the headline to the end of the article's element; beyond that, prose that may carry it on.

    Args:
        page: An lxml tree, cleared of its clutter.
        placed: Its paragraphs, in order.
        heading: The element of the headline, or None.
        is_titled: Whether the page's title says the same, so that only a kicker can precede it.
    """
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
    """The `article` around the headline; or else what is around the most prose."""
    articles = [] if heading is None else list(heading.iterancestors("article"))
    if articles and len(articles[-1].findall(".//p")) > 1:
        return articles[-1]
    size = sizes(page)
    prose: dict[Any, int] = {}
    for element in page.iter(*BLOCK_TAGS.difference(HEADINGS)):
        holder = element.getparent() if element.tag in ("p", "blockquote", "li") else element
        own = size[element].unlinked - sum(size[child].unlinked for child in child_blocks(element))
        prose[holder] = prose.get(holder, 0) + own
    most = max(prose, key=prose.__getitem__)
    around = [most, *most.iterancestors()]
    declared = [each for each in around if each.tag == "article" or each in bodies]
    if declared:
        return declared[-1]
    shared = set() if heading is None else set(heading.iterancestors())
    return next((each for each in around if each in shared), most.getparent() if most is not page else page)


def _carrying_on(placed: list[Placed], root: Any, bodies: list[Any], is_followed: bool) -> list[Placed]:
    """Of the paragraphs outside `root`, whole parts of the page: those with prose, and their subheads."""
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
    """Outside an `article`, only what stands next to it and is not named as something else."""
    if root.tag != "article" or any(each.tag == "main" for each in part.iterancestors()):
        return True
    is_beside = root.getparent() in (part, part.getparent())
    return is_beside and (part.tag != "div" or labels(part) in ([], labels(root)))
