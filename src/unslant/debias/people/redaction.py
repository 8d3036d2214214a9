"""Writes a document without its subject's identity."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from unslant.core.language import Language
from unslant.debias.people import english
from unslant.debias.people.identity import neutral
from unslant.debias.people.identity.naming import is_verb
from unslant.debias.people.identity.neutral import Edit
from unslant.debias.people.identity.words import DOCUMENTS, Span, WordIndex
from unslant.debias.people.placeholders import with_placeholders as with_placeholders
from unslant.debias.people.subject import Subject, find_subject
from unslant.italian.lexicon import is_a

_MAX_PASSES = 8
_BRACKETS = dict(zip("([<\"“'‘*_", ")]>\"”'’*_", strict=True))
_WORD_BEFORE = re.compile(r"([^\W\d_]+)[ \xa0]\Z")
_WORD_AFTER = re.compile(r"(['’]s\b|(?<=s)['’](?= ))?[ \xa0]([^\W\d_]+)")
_STARTS_SENTENCE = re.compile(r"(?:\A|[.!?:]\s|\n)[^\w,]*\Z")
_SEPARATOR = re.compile(
    r"[\s|•·∙●▪■◆♦⋅│,;:/~–—\-\u2600-\u27bf\ue000-\uf8ff\ufe0f\u200b\ufeff\U0001f300-\U0001faff]"
)
_BLANK_LINES = re.compile(r"(?:[^\w\n]*+\n)*+")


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
    removed: list[Span] = []
    shifts: list[_Shifts] = []
    # What is left is read again, so that the result depends on nothing that has gone, and is final.
    for _ in range(_MAX_PASSES):
        subject = find_subject(text, language)
        edits = _removals(text, subject) if subject.spans else _rewordings(text, subject.language)
        if not edits:
            break
        for kind, start, end, _ in edits:
            for shift in reversed(shifts):
                start, end = shift.before(start, is_end=False), shift.before(end, is_end=True)
            removed.append(Span(kind, start, end))
        shifts.append(_Shifts(text, list(_closed_up(text, edits))))
        text = shifts[-1].text
    return Redacted(text.lstrip("\ufeff").lstrip(), tuple(_in_order(removed)))


def _in_order(spans: list[Span]) -> Iterator[Span]:
    done = 0
    for kind, start, end in sorted(spans, key=lambda span: span[1:]):
        if max(start, done) < end:
            yield Span(kind, max(start, done), end)
            done = end


class _Shifts:
    """A text with edits made, and the way back from its offsets."""

    def __init__(self, text: str, edits: Sequence[Edit]) -> None:
        self._edits, self._starts = edits, []
        parts, done, length = [], 0, 0
        for _, start, end, new in edits:
            parts += [text[done:start], new]
            self._starts.append(length + start - done)
            length, done = self._starts[-1] + len(new), end
        self.text = "".join([*parts, text[done:]])

    def before(self, at: int, is_end: bool) -> int:
        if (found := bisect_right(self._starts, at - is_end) - 1) < 0:
            return at
        edit = self._edits[found]
        past = at - self._starts[found] - len(edit.text)
        return edit.end + max(past, 0) if past >= 0 or is_end else edit.start


def _rewordings(text: str, language: Language) -> list[Edit]:
    found = neutral.italian_edits(text) if language == "it" else neutral.english_edits(text, WordIndex(text))
    return _apart(list(found))


def _removals(text: str, subject: Subject) -> list[Edit]:
    edits: list[Edit] = []
    for kind, start, end in subject.spans:
        edit = Edit(kind, start, end)
        if kind == "name":
            is_titled = bool(edits) and edits[-1].kind == "title" and start - edits[-1].end < 3
            edits += _stand_in(text, edits[-1].start if is_titled else start, edit, subject.language)
        else:
            edits.append(edit)
    return _apart(edits)


def _apart(edits: list[Edit]) -> list[Edit]:
    kept: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: edit.start):
        if not kept or edit.start >= kept[-1].end:
            kept.append(edit)
    return kept


def _stand_in(text: str, start: int, name: Edit, language: Language) -> list[Edit]:
    """A name that a sentence needs gives way to a pronoun. `start` is that of its title, if it has one."""
    before, after = _WORD_BEFORE.search(text, max(0, start - 30), start), _WORD_AFTER.match(text, name.end)
    previous, (possessive, following) = (
        before[1].lower() if before else "",
        after.groups() if after else (None, ""),
    )
    opens = bool(_STARTS_SENTENCE.search(text[max(0, start - 20) : start].join(("x" * (start > 20), ""))))
    is_heading = not DOCUMENTS.isdisjoint(text[max(0, start - 16) : start].lower().split()[-2:])
    if language == "it":
        is_object = is_a(previous, "prepositions") and not is_heading
        return [name._replace(text="questa persona" * is_object)]
    if possessive and after:
        is_owner = following.lower() not in DOCUMENTS or not opens
        return [name._replace(end=after.end(1), text=("Their" if opens else "their") * is_owner)]
    is_object = previous in english.PREPOSITIONS - {"since", "after", "before", "as", "until"}
    if (
        following.islower()
        and not is_object
        and previous not in ("is", "am", "m")
        and (
            is_verb(following, "en") or (opens and (following in english.ADVERBS or following.endswith("ly")))
        )
    ):
        return [name._replace(text="They" if opens else "they"), *neutral.agreement(text, name.end)]
    is_object |= (
        bool(before)
        and previous not in english.CLOSED
        and "VERB" in english.lemmas(previous)
        and text[start - 2].islower()
        and previous not in DOCUMENTS | {"name"}
    )
    return [name._replace(text="them" * (is_object and not is_heading))]


def _closed_up(text: str, edits: Sequence[Edit]) -> Iterator[Edit]:
    """Widen deletions over the marks and blank lines that they would strand."""
    merged: list[Edit] = []
    for edit in edits:
        last = merged[-1] if merged else None
        between = text[last.end : edit.start] if last else "x"
        is_sentence_end = edit.text and (last and last.kind != "title")
        if last and not last.text and not is_sentence_end and not re.search(r"[^\W_]", between):
            merged[-1] = edit._replace(start=last.start)
        else:
            merged.append(edit)
    done = 0
    for at, edit in enumerate(merged):
        limit = merged[at + 1].start if at + 1 < len(merged) else len(text)
        edit = edit if edit.text or edit.kind == "gendered_word" else _widened(text, edit, done, limit)
        done = edit.end
        yield edit


def _widened(text: str, edit: Edit, low: int, high: int) -> Edit:
    start, end = edit.start, edit.end
    left, right = start, end  # the nearest letters or digits in the line
    while left > low and text[left - 1] != "\n" and not text[left - 1].isalnum():
        left -= 1
    while right < high and text[right] != "\n" and not text[right].isalnum():
        right += 1
    opens, closes = left == 0 or text[left - 1] == "\n", right == len(text) or text[right] == "\n"
    if opens and closes:
        rest = _BLANK_LINES.match(text, min(right + 1, high), high)
        assert rest
        is_last = not text[rest.end() : rest.end() + 80].strip() and rest.end() + 80 > len(text)
        if is_last:
            return Edit(edit.kind, low + len(text[low:left].rstrip()), len(text))
        follows_blank = not text[max(0, left - 80) : left].rsplit("\n", 2)[-2:][0].strip() or not re.search(
            r"\w", text[:left][:200] + "x" * (left > 200)
        )
        is_top = left < 200 and low == 0 and not re.search(r"\w", text[:left])
        return Edit(edit.kind, 0 if is_top else left, rest.end() if follows_blank else min(right + 1, high))
    before, after = _unwrapped(text[left:start], text[start:end], text[end:right])
    keeps_before = len(before) - len(_trailing(before))
    lead, closing = before[:keeps_before], before[keeps_before:]
    opening = after[: len(after) - len(_trailing_reversed(after))]
    tail = after[len(opening) :]
    if opens:
        bullet = re.match(r"\s*[-•*] ", before) if left > 200 else None
        new = (bullet[0] if bullet else "") + re.sub(r"^.*[\s.]", "", tail, flags=re.S)
    elif closes:
        new = (
            lead
            + ("" if lead.endswith(".") else re.sub(r"[^.!?)]", "", tail)[:2])
            + "\r" * after.endswith("\r")
        )
    elif tail[:1] in (".", ")", "!", "?") and tail:
        new = lead + (tail[1:] if lead.endswith(".") else tail)
    else:
        new = lead + (closing if closing.strip() or lead.endswith((".", "(")) else opening or closing) + tail
    return Edit(edit.kind, left, right, new)


def _unwrapped(before: str, deleted: str, after: str) -> tuple[str, str]:
    """Drop the brackets, quotes and stars around a deletion, and those whose other half it takes along."""
    while before and after and _BRACKETS.get(before[-1]) == after[0]:
        before, after = before[:-1], after[1:]
    for opening, closing in ("()", "[]", "“”", "<>"):
        if (excess := deleted.count(opening) - deleted.count(closing)) > 0:
            after = after.replace(closing, "", excess)
        elif excess:
            before = before.replace(opening, "", -excess)
    return before, after.removeprefix('"') if deleted.count('"') % 2 else after


def _trailing(marks: str) -> str:
    at = len(marks)
    while at and _SEPARATOR.match(marks, at - 1):
        at -= 1
    return marks[at:]


def _trailing_reversed(marks: str) -> str:
    at = 0
    while _SEPARATOR.match(marks, at):
        at += 1
    return marks[at:]
