"""Turns a document into a template, in which `Person.named_in` writes another person in the same layout."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, takewhile

from unslant.core.language import Language
from unslant.debias.people.names import Person
from unslant.debias.people.subject import NamePart, Subject, find_subject
from unslant.debias.people.tokens import plain

_SHORTEST_CUT = 3  # letters of a name that is cut short in a handle: "swhit"
_SITE = re.compile(r"^(?:@|mailto:|(?:https?://)?(?:www\.)?(?:[\w.-]+\.\w+/(?:in/|pub/)?(?=.))?)")
_PROFILE = re.compile(r"@|\S*\b(?:linkedin\.com/in|(?:github|twitter|instagram|facebook)\.com)/[^/]+/?$")
_LETTERS = re.compile(r"[^\W\d_]+")


def with_placeholders(text: str, language: Language | None = None) -> str:
    """Write `{first}`, `{last}` or `{name}` for the subject's name, in e-mail addresses and links too.

    A middle name goes, and a placeholder keeps the style of what it replaces: `{last:upper}`.

    Args:
        text: One document.
        language: "en" or "it". By default, the text shows it.
    """
    parts, done = [], 0
    for start, end, template in templates(text, find_subject(text, language)):
        parts += [text[done:start], template]
        done = end
    return "".join([*parts, text[done:]])


def named_person(text: str, subject: Subject) -> Person:
    """Give the subject's first name and surname, from the fullest mention. Either may be empty."""

    def written(role: str) -> str:
        mentions = ([part for part in parts if part.role == role] for parts in subject.mentions)
        name = max((text[parts[0].start : parts[-1].end] for parts in mentions if parts), key=len, default="")
        return name.title() if name.isupper() or name.islower() else name

    return Person(written("first"), written("last"))


def templates(text: str, subject: Subject) -> Iterator[tuple[int, int, str]]:
    """Give, in order, each stretch that bears the subject's name, and its template."""
    mentions = {parts[0].start: parts for parts in subject.mentions}
    roles = {plain(text[start:end]): role for parts in subject.mentions for role, start, end in parts}
    own_email = subject.of_kind("email")[:1]
    for span in subject.spans if roles else ():
        written = text[span.start : span.end]
        if span.kind == "name":
            yield span.start, span.end, _name(text, mentions[span.start])
        elif span.kind in ("email", "link"):
            is_own = span in own_email or bool(_PROFILE.match(written))
            yield span.start, span.end, _address(written, roles, is_own)


def _name(text: str, parts: Sequence[NamePart]) -> str:
    kept = [part for part in parts if part.role != "middle"] or [parts[0]._replace(role="first")]
    template, done = "", None
    for role, group in groupby(kept, key=lambda part: part.role):
        words = list(group)
        if done is not None:
            gap = text[done : words[0].start].removeprefix("." * template.endswith("."))
            template += ", " if "," in gap else gap if gap.isspace() or gap in "._" else " "
        style = _style(max((text[start:end] for _, start, end in words), key=len))
        has_stop = style == ":initial" and "." in text[words[0].start : words[0].end + 1]
        template, done = f"{template}{{{role}{style}}}{'.' * has_stop}", words[-1].end
    return template.replace("{first} {last}", "{name}")


def _style(word: str) -> str:
    if (len(word) == 1 and word.isascii()) or "." in word:
        return ":initial"
    return ":spaced" if " " in word else ":upper" if word.isupper() else ":lower" if word.islower() else ""


def _address(address: str, roles: Mapping[str, str], is_own: bool) -> str:
    """The subject's own may hold a nickname, so it is written anew if it shows no part of the name."""
    handle = _SITE.sub("", address)
    site = address.removesuffix(handle)
    handle, at, domain = handle.partition("@")
    spelt = _LETTERS.sub(lambda match: _spelt(match[0], roles), handle)
    if ":handle" not in spelt:
        spelt = "{first:handle}" + "." * bool(at) + "{last:handle}" if is_own else handle
    if any(len(part) > _SHORTEST_CUT and part in domain for part in roles):
        domain = _LETTERS.sub(lambda match: _spelt(match[0], roles), domain, count=1)
    return site + spelt + at + domain


def _spelt(word: str, roles: Mapping[str, str]) -> str:
    """Write a word of a handle as parts of the name: whole, cut short, or as initials."""
    letters, pieces, at = plain(word), list[tuple[str, str]](), 0  # each with its role, if it has one
    while at < len(letters):
        piece, role = max(
            ((_shared(letters[at:], part), role) for part, role in roles.items()),
            key=lambda each: (len(each[0]), each[1] != "middle"),
        )
        is_part = piece in roles or (len(piece) >= _SHORTEST_CUT and (at <= 1 or len(pieces) < at))
        pieces.append((piece if is_part else letters[at], role * bool(piece)))
        at += len(pieces[-1][0])
    singles = sum(len(piece) == 1 for piece, _ in pieces)
    if singles == len(pieces) > 1:
        return word
    written = ""
    for piece, role in pieces:
        if not role or (len(piece) == 1 and singles > 2):
            written += piece
        elif role != "middle":
            written += f"{{{role}:{'letter' if len(piece) == 1 else 'handle'}}}"
    return written


def _shared(one: str, other: str) -> str:
    """The letters with which both begin."""
    return "".join(a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))
