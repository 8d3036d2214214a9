"""Turns a document into a template, in which `Person.named_in` writes another person in the same layout."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from unslant.core.language import Language
from unslant.debias.people.names import Person
from unslant.debias.people.subject import NamePart, Subject, find_subject
from unslant.debias.people.tokens import plain

_SHORTEST_CUT = 3  # letters of a name that is cut short in a handle: "swhit"
_NOT_A_HANDLE = re.compile(r"^(?:mailto:|(?:https?://)?(?:www\.)?(?:[\w.-]+\.\w+/(?:in/|pub/)?(?=.))?)")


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
    roles = {
        plain(text[start:end]): role for parts in reversed(subject.mentions) for role, start, end in parts
    }
    for kind, start, end in subject.spans:
        if kind == "name":
            yield start, end, _name(text, mentions[start], end)
        elif kind in ("email", "link"):
            yield start, end, _address(text[start:end], roles, is_email=kind == "email")


def _name(text: str, parts: Sequence[NamePart], end: int) -> str:
    kept = [part for part in parts if part.role != "middle"] or [parts[0]._replace(role="first")]
    groups = [(role, list(group)) for role, group in groupby(kept, key=lambda part: part.role)]
    written = []
    for at, (role, group) in enumerate(groups):
        word = max((text[part.start : part.end] for part in group), key=len)
        if at:
            gap = text[groups[at - 1][1][-1].end : group[0].start]
            written.append(
                ", " if "," in gap else gap if gap.isspace() or gap in "._" else "\n" if "\n" in gap else " "
            )
        if (len(word) == 1 and word.isascii()) or "." in word:
            written.append(f"{{{role}:initial}}" + "." * ("." in text[group[0].start : group[0].end + 1]))
        else:
            style = (
                ":spaced"
                if " " in word
                else ":upper"
                if word.isupper()
                else ":lower"
                if word.islower()
                else ""
            )
            written.append(f"{{{role}{style}}}")
    return "".join(written).replace("{first} {last}", "{name}")


def _address(address: str, roles: dict[str, str], is_email: bool) -> str:
    """An e-mail address that shows no known part of the name may show another, so it is written anew."""
    site = _NOT_A_HANDLE.match(address)
    assert site
    handle, at, domain = address[site.end() :].partition("@") if is_email else (address[site.end() :], "", "")
    pieces = re.split(r"([^\W\d_]+)", handle)
    written = [_spelt(plain(piece), roles) if at % 2 else None for at, piece in enumerate(pieces)]
    if any(":handle" in (each or "") for each in written):
        handle = "".join(piece if new is None else new for new, piece in zip(written, pieces, strict=True))
    elif is_email or "/" in site[0] or address.startswith("@"):
        handle = "@" * address.startswith("@") + "{first:handle}" + "." * is_email + "{last:handle}"
    labels = domain.split(".")
    if len(labels[0]) > _SHORTEST_CUT and any(len(key) > _SHORTEST_CUT and key in labels[0] for key in roles):
        labels[0] = _spelt(plain(labels[0]), roles) or labels[0]
    return site[0] + handle + at + ".".join(labels)


def _spelt(letters: str, roles: dict[str, str]) -> str | None:
    """Write letters as parts of the name, whole or cut short. None if they hold none."""
    written, at, is_named = [], 0, False
    while at < len(letters):
        length, role = max(
            ((_shared(letters[at:], key), role) for key, role in roles.items()),
            default=(0, ""),
            key=lambda each: (each[0], each[1] != "middle"),
        )
        is_whole = letters[at : at + length] in roles and length > 1
        if is_whole or (length >= _SHORTEST_CUT and (at <= 1 or is_named)):
            written.append(f"{{{role}:handle}}" * (role != "middle"))
            is_named = True
        else:
            is_initial = length and (
                len(letters) <= 2
                or (at == 0 and letters[1:4] in {key[:3] for key in roles})
                or (is_named and len(letters) - at <= 2)
            )
            written.append(f"{{{role}:letter}}" * (role != "middle") if is_initial else letters[at])
            length = 1
        at += length
    return "".join(written) if is_named or len(letters) == 1 else None


def _shared(one: str, other: str) -> int:
    return next(
        (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other))
    )
