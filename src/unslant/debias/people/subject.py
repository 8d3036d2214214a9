"""Finds whom a document is about: the name, wherever it stands, and the other marks of that identity."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from unslant.core.language import Language, check_language, looks_italian
from unslant.debias.people.identity import details
from unslant.debias.people.identity.details import CONTACTS
from unslant.debias.people.identity.mentions import find_mentions
from unslant.debias.people.identity.naming import HIDDEN, Name, Word, find_name, titles_before
from unslant.debias.people.identity.words import (
    NO_NAME,
    SUFFIXES,
    VOCABULARY,
    Span,
    WordIndex,
    is_role,
    keys,
    weight,
)
from unslant.debias.people.tokens import plain

_ENGLISH = keys(["the", "and", "of", "to", "with", "for", "is", "at", "on", "from", "was", "my", "has"])
_ITALIAN = keys(
    [
        "di",
        "il",
        "la",
        "del",
        "della",
        "e",
        "è",
        "per",
        "con",
        "che",
        "un",
        "una",
        "nel",
        "presso",
        "dal",
        "al",
        "sono",
        "ho",
        "ha",
        "le",
        "dei",
    ]
)
_SITE = re.compile(r"@.*|^(?:https?://)?(?:www\.)?(?:[\w.-]+\.\w+/(?:in/|pub/)?(?=.))?|\.\w+/?$")
_AGE_AFTER_NAME = re.compile(r"(?:, | ?\()(1[6-9]|[2-7]\d)(?=[,)]|[ \t]*(?:$|[\n\r|]))")


class NamePart(NamedTuple):
    role: str  # first, middle or last
    start: int
    end: int


@dataclass(frozen=True)
class Subject:
    """What a document tells of whom it is about.

    Attributes:
        spans: In order, none overlapping. The kinds are name, title, email, phone, link, address, gender,
            pronouns, birth, age, race, religion, marital_status, tax_code, relative (a parent's or spouse's
            name), and label for the words that announce one of these, such as "Date of birth:".
        mentions: The words of each span of the kind name.
        language: "en" or "it".
    """

    spans: tuple[Span, ...]
    mentions: tuple[tuple[NamePart, ...], ...]
    language: Language

    def of_kind(self, *kinds: str) -> list[Span]:
        return [span for span in self.spans if span.kind in kinds]


def find_subject(text: str, language: Language | None = None) -> Subject:
    """Find the name, contact details and particulars of the person whom a CV, profile or letter is about.

    Args:
        text: One document.
        language: "en" or "it". By default, the text shows it.
    """
    index = WordIndex(text)
    check_language(language := language or _language(text, index))
    head = details.head_end(text, index)
    found = _apart(details.find_details(text, index, head), len(text))
    hidden = _hidden(text, found)
    handles = [_handle(text[start:end]) for kind, start, end in found if kind in ("email", "link")][:10]
    name = find_name(hidden, index, found, handles, language)
    runs = find_mentions(hidden, index, name, language) if name.places else []
    named = [span for run in runs for span in _name_spans(hidden, run)]
    found = _apart([*found, *named, *name.labels], len(text))
    found = _apart([*found, *_beside(_hidden(text, found), found, name, head, language)], len(text))
    starts = {span.start for span in found if span.kind == "name"}
    mentions = (_parts(run, name) for run in runs if run[0].start in starts)
    return Subject(tuple(found), tuple(mentions), language)


def _language(text: str, index: WordIndex) -> Language:
    """Count the commonest words. Only a text that has few is worth the identifier's time."""
    lead = index.count(_ITALIAN) - index.count(_ENGLISH)
    return "it" if lead > 2 or (lead > -2 and looks_italian(text[:2_000])) else "en"


def _apart(spans: Sequence[Span], length: int) -> list[Span]:
    """Put spans in order. Where two overlap, the later one keeps what stands before the other."""
    taken, kept = bytearray(length), []
    for kind, start, end in spans:
        end = clash if (clash := taken.find(1, start, end)) >= 0 else end
        if start < end:
            taken[start:end] = b"\1" * (end - start)
            kept.append(Span(kind, start, end))
    return sorted(kept, key=lambda span: span.start)


def _hidden(text: str, spans: Sequence[Span]) -> str:
    parts, done = [], 0
    for _, start, end in spans:
        parts += [text[done:start], HIDDEN * (end - start)]
        done = end
    return "".join([*parts, text[done:]])


def _handle(address: str) -> str:
    """The words of an e-mail address or a link that may be a name."""
    return " ".join(map(plain, re.findall(r"[^\W\d_]+", _SITE.sub("", address.removeprefix("mailto:")))))


def _name_spans(text: str, run: list[Word]) -> Iterator[Span]:
    start, end = run[0].start, run[-1].end
    is_short = len(run[-1].text) == 1 or run[-1].text.lower() in ("jr", "sr", "jnr", "snr")
    yield Span("name", start, end + (is_short and text[end : end + 1] == "."))
    if (title := titles_before(text, start)) < start:
        yield Span("title", title, title + len(text[title:start].rstrip()))
    if age := _AGE_AFTER_NAME.match(text, end):
        yield Span("age", *age.span(1))


def _parts(run: list[Word], name: Name) -> tuple[NamePart, ...]:
    def role(word: Word) -> str:
        if word.is_initial and plain(word.text) not in name.roles:
            return next((r for key, r in name.roles.items() if key[:1] == plain(word.text)[:1]), "middle")
        if plain(word.text) in SUFFIXES:
            return "middle"
        whole = next((key for key in name.roles if plain(word.text) in key), "")  # half of "Simms-Reed"
        return name.roles.get(plain(word.text)) or name.roles.get(whole, "middle")

    return tuple(NamePart(role(word), word.start, word.end) for word in run)


def _beside(text: str, found: Sequence[Span], name: Name, head: int, language: str) -> Iterator[Span]:
    """Find what is the subject's only by the company it keeps: a town, or a site's bare address."""
    given = {run[0].start for run in name.places}
    surname = [key for key, role in name.roles.items() if role == "last" and len(key) > 2]
    others = [key for key, role in name.roles.items() if role != "last" and len(key) > 1]
    for key in surname[-1:]:
        for match in re.finditer(re.escape(key), text):
            start, end = details.line_around(text, match.start(), 60)
            for link in details.BARE_LINK.finditer(text, start, end):
                if key in link[0] and (link.start() < head or any(other in link[0] for other in others)):
                    yield Span("link", *link.span())
    for kind, start, end in [span for span in found if span.kind in CONTACTS or span.start in given][:30]:
        low, high = details.line_around(text, start)
        is_list = kind != "name" and not re.search(r"\b[a-z]+ [a-z]+ [a-z]+\b", text[low:high])
        if is_list:
            yield from (Span("link", *link.span()) for link in details.BARE_LINK.finditer(text, low, high))
        if start > head and not is_list:
            continue
        below = [line.span() for line in re.compile(r"[^\n]+").finditer(text, high, high + 150)][:3]
        above = [details.line_around(text, low - 1)] if low and kind != "name" else []
        for at, (low, high) in enumerate([(low, high), *below, *above]):
            is_address = kind == "address" and at == 1
            for span in details.localities(text, low, high):
                said = text[span.start : span.end]
                is_alone = len(said) > len(text[low:high].strip()) - 3
                parts = re.findall(r"[^\W\d_]+", said.lower())
                if any(
                    part in VOCABULARY
                    or is_role(part)
                    or (len(part) > 3 and weight(part, language) == NO_NAME)
                    for part in parts
                ):
                    continue
                if (
                    (at == 0 or is_alone)
                    and start < head
                    and (
                        details.is_locality(said)
                        or (
                            is_address
                            and is_alone
                            and len(parts) < 3
                            and max(weight(part, language) for part in parts or [""]) > 0
                        )
                    )
                ):
                    yield span
