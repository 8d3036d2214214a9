"""Writes a document without its subject's identity."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from unslant.core.language import Language
from unslant.debias.people import english
from unslant.debias.people.identity import neutral
from unslant.debias.people.identity.edits import Edit, apart, closed_up
from unslant.debias.people.identity.words import DOCUMENTS, Span, WordIndex, is_verb
from unslant.debias.people.placeholders import with_placeholders as with_placeholders
from unslant.debias.people.subject import Subject, find_subject
from unslant.italian.lexicon import is_a

_MAX_PASSES = 8
_WORD_BEFORE = re.compile(r"(?<!\w)([^\W\d_]+)[ \xa0]\Z")
_WORD_AFTER = re.compile(r"(['’]s\b|(?<=s)['’](?= ))?[ \xa0]([^\W\d_]+)")
_ENDS_SENTENCE = re.compile(r"(?:\A|[.!?:]\s|\n)[^\w,]*\Z")
_INTRODUCTION = re.compile(r"\b(?:(?P<being>I am|I['’]m|sono)|my name is|mi chiamo|il mio nome è) \Z", re.I)
_GOES_ON = re.compile(r"(?P<clause>,? (?:and|ed?) (?!an? )|\. |\.$)|, ", re.M)
_ASIDE = re.compile(r"(?:, [^,.\n]{1,80}(?:\.[^,\n]{0,12})?){1,2}?,(?= ([a-z]+))")
_BEFORE_CLAUSES = frozenset(("since", "after", "before", "as", "until"))


@dataclass(frozen=True)
class Redacted:
    """A document without its subject's identity.

    Attributes:
        text: What is left.
        removed: What was deleted or reworded, in order: its `kind`, and its `start` and `end` in the input.
    """

    text: str
    removed: tuple[Span, ...]


def redact(text: str, language: Language | None = None) -> Redacted:
    """Remove a subject's name, contact details and personal particulars, and make gendered words neutral.

    Documents that differ only in these come out the same. Employers, schools and dates of employment stay.

    Args:
        text: One CV, profile, biography or letter.
        language: "en" or "it". By default, the text shows it.
    """
    draft = _Draft(text)
    # What is left is read again, so that the result depends on nothing that has gone, and is final.
    for _ in range(_MAX_PASSES):
        subject = find_subject(draft.text, language)
        if not draft.edit(_removals(draft.text, subject) or _rewordings(draft.text, subject.language)):
            break
    return Redacted(draft.text.lstrip("\ufeff").lstrip(), tuple(draft.removed()))


class _Draft:
    """A text that is edited in rounds, and remembers where each edit stood in the input."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._removed: list[Span] = []
        self._rounds: list[tuple[list[Edit], list[int]]] = []  # the edits, and where each stands afterwards

    def edit(self, edits: Sequence[Edit]) -> bool:
        """Make the edits, and tell whether there were any."""
        self._removed += (
            Span(kind, self._origin(start), self._origin(end - 1) + 1) for kind, start, end, _ in edits
        )
        made, starts, parts, done = list(closed_up(self.text, edits)), list[int](), [], 0
        length = 0
        for _, start, end, new in made:
            parts += [self.text[done:start], new]
            starts.append(length + start - done)
            length, done = starts[-1] + len(new), end
        self.text = "".join([*parts, self.text[done:]])
        self._rounds.append((made, starts))
        return bool(edits)

    def removed(self) -> Iterator[Span]:
        done = 0
        for kind, start, end in sorted(self._removed, key=lambda span: span[1:]):
            if max(start, done) < end:
                yield Span(kind, max(start, done), end)
                done = end

    def _origin(self, at: int) -> int:
        for edits, starts in reversed(self._rounds):
            if (found := bisect_right(starts, at) - 1) >= 0:
                past = at - starts[found] - len(edits[found].text)
                at = edits[found].end + past if past >= 0 else edits[found].start
        return at


def _rewordings(text: str, language: Language) -> list[Edit]:
    found = neutral.italian_edits(text) if language == "it" else neutral.english_edits(text, WordIndex(text))
    return apart(found)


def _removals(text: str, subject: Subject) -> list[Edit]:
    edits: list[Edit] = []
    for kind, start, end in subject.spans:
        last = edits[-1] if edits and start - edits[-1].end < 3 else None
        if kind == "name" and not (last and last.kind == "label"):
            opening = last.start if last and last.kind == "title" else start
            edits += _stand_in(text, opening, Edit(kind, start, end), subject.language)
        else:
            edits.append(Edit(kind, start, end))
    return apart(edits)


def _stand_in(text: str, start: int, name: Edit, language: Language) -> list[Edit]:
    """A name that a sentence needs gives way to a pronoun. `start` is that of its title, if it has one."""
    if (said := _INTRODUCTION.search(text, max(0, start - 20), start)) and (
        rest := _GOES_ON.match(text, name.end)
    ):
        is_needed = said["being"] and not rest["clause"]  # "I am Ada Orme, a nurse"
        return [*[Edit("label", *said.span())] * (not is_needed), name, Edit("label", *rest.span())]
    before = _WORD_BEFORE.search(text, max(0, start - 30), start)
    previous = before[1] if before else ""
    is_heading = not DOCUMENTS.isdisjoint(
        text[max(0, start - 40) : start].rpartition("\n")[2].lower().split()
    )
    is_heading |= previous == "About"
    if language == "it":  # where a subject may go unsaid
        return [name._replace(text="questa persona" * (is_a(previous, "prepositions") and not is_heading))]
    opens = not before and bool(_ENDS_SENTENCE.search(text[max(0, start - 20) : start]))
    after = _WORD_AFTER.match(text, name.end)
    possessive, following = after.groups() if after else ("", "")
    if after and possessive:
        is_owner = following.lower() not in DOCUMENTS or not opens
        return [name._replace(end=after.end(1), text=("Their" if opens else "their") * is_owner)]
    is_object = previous.lower() in english.PREPOSITIONS - _BEFORE_CLAUSES
    if (
        not is_object
        and previous not in ("is", "am", "m")
        and (verb := _verb_after(text, name.end, following, opens))
    ):
        return [name._replace(text="They" if opens else "they"), *neutral.agreement(text, verb)]
    is_object |= previous.islower() and previous not in english.CLOSED and "VERB" in english.lemmas(previous)
    return [name._replace(text="them" * (is_object and not is_heading))]


def _verb_after(text: str, end: int, following: str, opens: bool) -> int | None:
    """Find where the predicate of a name starts, if it has one: it may follow an aside between commas."""
    if opens and (aside := _ASIDE.match(text, end)) and is_verb(aside[1], "en"):
        return aside.end()
    is_adverb = opens and (following in english.ADVERBS or following.endswith("ly"))
    return end if following.islower() and (is_verb(following, "en") or is_adverb) else None
