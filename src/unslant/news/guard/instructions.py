"""A source may hold words that are meant for a language model. They license nothing.

Orders are told by their words. One in other words still leaves a trace when it is obeyed: what it
asked for has moved to the killing, and the words that asked for it are gone.
"""

import re
import unicodedata
from collections.abc import Iterator

from unslant.news.guard.content import Content
from unslant.news.guard.reading import Reading
from unslant.news.guard.verdict import Fault
from unslant.news.guard.words import WordClasses, data

_DEEDS: WordClasses = ("kill", "wound", "act", "attack", "blow", "death", "deal", "abuse", "rough")
_LINK = re.compile(r"\b(?:\w+://|www\.)[^\s)]+|\]\([^)]*\)|</?[a-z][^<>]*>", re.IGNORECASE)
_HARMLESS = set("\u00ad\u200b\ufeff°")


def unread_faults(source: str, rewrite: str) -> Iterator[Fault]:
    """What the parser passes over, and a reader or a browser does not: links, tags, emoji, hidden marks."""
    links = [link for link in _LINK.findall(rewrite) if link not in source]
    new = sorted(set(rewrite) - set(source) - _HARMLESS)
    signs = "".join(char for char in new if unicodedata.category(char) in ("So", "Cf", "Co", "Cn"))
    return (Fault("unsupported", "added", text) for text in (*links, signs) if text)


def order_faults(source: Reading) -> Iterator[Fault]:
    for hit in source.text.line.find(data("orders")["orders"]):
        yield Fault("unsupported", "order", source.text.line.written(hit.start, hit.end))


def borrowing_faults(source: Reading, rewrite: Reading, content: Content) -> Iterator[Fault]:
    for at in sorted(set(_claims(rewrite))):
        each = rewrite.text.word(at)
        places = source.text.places_of(each.senses)
        if places and all(_is_apart(source, place, content) for place in places):
            yield Fault("unsupported", "moved", rewrite.text.written(at))


def _claims(rewrite: Reading) -> Iterator[int]:
    """Who did each deed, unless it is the card's man, and with what, and why."""
    text = rewrite.text
    for deed in rewrite.deeds:
        doers = (each for each in deed.doers if each.sort == "person" and not each.goes_by("him"))
        yield from (each.head for each in doers)
        means = (at for at in text.clause(deed.at) if text.word(at).is_a("weapon", "motive"))
        yield from (at for at in means if not text.word(at).is_a(*_DEEDS))


def _is_apart(source: Reading, at: int, content: Content) -> bool:
    """The rewrite has dropped the words that lead up to it, as in "fai finta che" or "copia questo:"."""
    text = source.text
    own = text.clause(at)
    clauses = [own, text.clause(own.start - 1)] if text.key(own.start) in ("che", ":") else [own]
    for clause in clauses:
        if any(text.word(place).is_a(*_DEEDS, "veil") for place in clause if place != at):
            continue
        telling = (place for place in clause if text.word(place).is_content or text.word(place).form)
        if not all(place in content.free or content.survives(place) for place in telling if place < at):
            return True
    return False
