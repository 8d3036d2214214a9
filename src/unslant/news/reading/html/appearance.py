"""How each element of a web page looks, by its tag and the page's own CSS. Linked sheets are not fetched."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

_MAX_CSS_CHARS = 2_000_000  # a word processor writes a hundredth of this
_READ = {"display", "visibility", "text-decoration", "font-weight", "font-size", "white-space"}
_PLAIN_TOKENS = {"ident", "number", "dimension", "percentage", "whitespace"}
_SELECTOR_TOKENS = {"ident", "hash", "literal", "whitespace"}
# Up to four tags, classes or ids. Longer ones can take minutes to match on a deep page.
_SHORT_SELECTOR = re.compile(r"[\w.#-]++(?:[\s>]++[\w.#-]++){0,3}")
_TELLING = re.compile("|".join(_READ), re.IGNORECASE)
_BY_TAG = {
    **{tag: {"text-decoration": "line-through"} for tag in ("del", "s", "strike")},
    **{tag: {"font-weight": "bold"} for tag in ("b", "strong")},
    "big": {"font-size": "larger"},
    "pre": {"white-space": "pre"},
}
# For pages whose style sheet is another file.
_STRUCK_CLASS = re.compile(
    r"(?<!\S)(?:(?:[a-z]+-)*(?:strike-?(?:through|out)|line-through)|strike|struck|deleted|msodel|barrato)(?!\S)",
    re.IGNORECASE,
)
_LENGTH = re.compile(r"(\d*\.?\d+)(pt|px|rem|em|%)")
_POINTS = {"pt": 1, "px": 0.75, "rem": 12}
_NAMED_SIZES = {"small": 10, "medium": 12, "large": 14, "x-large": 18, "xx-large": 24}
_FONT_SIZES = {"1": "7.5pt", "2": "10pt", "3": "12pt", "4": "14pt", "5": "18pt", "6": "24pt", "7": "36pt"}


class Look(NamedTuple):
    is_bold: bool = False
    size: float = 12  # points
    keeps_lines: bool = False
    is_struck: bool = False
    is_hidden: bool = False


def looks(page: Any) -> dict[Any, Look]:
    """The look of every element of the lxml tree `page`."""
    from cssselect2 import ElementWrapper  # type: ignore[import-untyped]

    matcher = _matcher(page)
    found: dict[Any, Look] = {}
    for wrapper in ElementWrapper.from_html_root(page).iter_subtree():
        element = wrapper.etree_element
        style = _presentation(element)
        for *_, pseudo, declared in matcher.match(wrapper):
            style |= {} if pseudo else declared
        style |= _inline(element.get("style", ""))
        above = found.get(element.getparent(), Look())
        weight = style.get("font-weight", "inherit")
        found[element] = Look(
            above.is_bold if weight == "inherit" else bool(re.match("bold|[6-9]00", weight)),
            _size(style.get("font-size", ""), above.size),
            style.get("white-space", "pre" * above.keeps_lines).startswith("pre"),
            # A WordPress plugin strikes links that no longer work, whose words still count.
            "line-through" in style.get("text-decoration", "") and "broken_link" not in wrapper.classes,
            style.get("display") == "none" or style.get("visibility") == "hidden",
        )
    return found


def _presentation(element: Any) -> dict[str, str]:
    """What its tag and attributes imply, which any CSS overrides."""
    style = dict(_BY_TAG.get(element.tag, {}))
    if element.get("hidden") not in (None, "until-found"):
        style["display"] = "none"
    if element.tag == "font" and element.get("size") in _FONT_SIZES:
        style["font-size"] = _FONT_SIZES[element.get("size")]
    if element.tag in ("span", "p", "li", "font") and _STRUCK_CLASS.search(element.get("class", "")):
        style["text-decoration"] = "line-through"
    return style


def _matcher(page: Any) -> Any:
    from cssselect2 import Matcher, SelectorError, compile_selector_list

    classes = {name for names in page.xpath("//@class") for name in names.split()}
    matcher, room = Matcher(), _MAX_CSS_CHARS
    for sheet in page.iter("style"):
        if sheet.get("media") == "print" or len(css := sheet.text or "") > room:
            continue
        room -= len(css)
        for prelude, declared, is_conditional in _rules(css):
            with suppress(SelectorError, NotImplementedError):
                for selector in chain(*map(compile_selector_list, _usable(prelude, classes))):
                    # Text counts as hidden only if it is so on every screen, and is picked out by name:
                    # a paywall hides `.story p`.
                    own = {} if is_conditional else dict(declared)
                    if declared.get("display", "none") != "none":
                        own["display"] = declared["display"]
                    elif not (selector.class_name or selector.id):
                        own.pop("display", None)
                    own.pop("visibility", None)  # it is for animations
                    matcher.add_selector(selector, own)
    return matcher


def _usable(prelude: list[Any], classes: set[str]) -> Iterator[str]:
    """Those of a rule's selectors that are quick to match, and that name only `classes`."""
    text = "".join(each.serialize() if each.type in _SELECTOR_TOKENS else "?" for each in prelude)
    for selector in map(str.strip, text.split(",")):
        if _SHORT_SELECTOR.fullmatch(selector) and classes.issuperset(re.findall(r"\.([\w-]+)", selector)):
            yield selector


def _rules(css: str) -> Iterator[tuple[Any, dict[str, str], bool]]:
    """Each rule's selectors, what it declares, and whether it holds only on some screens."""
    from tinycss2 import parse_rule_list, parse_stylesheet  # type: ignore[import-untyped]

    for outer in parse_stylesheet(css, skip_comments=True, skip_whitespace=True):
        is_media = outer.type == "at-rule" and outer.lower_at_keyword == "media"
        is_conditional = is_media and _plain(outer.prelude) not in ("screen", "all")
        for rule in parse_rule_list(outer.content or []) if is_media else [outer]:
            if rule.type == "qualified-rule" and (declared := _declarations(rule.content)):
                yield rule.prelude, declared, is_conditional


@lru_cache(maxsize=1024)
def _inline(style: str) -> dict[str, str]:
    return _declarations(style) if _TELLING.search(style) else {}


def _declarations(source: Any) -> dict[str, str]:
    from tinycss2 import parse_blocks_contents

    return {
        name: _plain(each.value)
        for each in parse_blocks_contents(source, skip_comments=True, skip_whitespace=True)
        if each.type == "declaration" and (name := each.lower_name.removesuffix("-line")) in _READ
    }


def _plain(tokens: list[Any]) -> str:
    """Their words and numbers. Brackets, which may nest to any depth, become a question mark."""
    return "".join(each.serialize() if each.type in _PLAIN_TOKENS else "?" for each in tokens).strip().lower()


def _size(value: str, inherited: float) -> float:
    if length := _LENGTH.fullmatch(value):
        return float(length[1]) * {**_POINTS, "em": inherited, "%": inherited / 100}[length[2]]
    return inherited * 1.2 if value == "larger" else _NAMED_SIZES.get(value, inherited)
