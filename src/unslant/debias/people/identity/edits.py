"""Edits to a text, and closing the holes that deletions leave: stray marks and blank lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

_WRAPPERS = dict(zip("([<\"“'‘*_", ")]>\"”'’*_", strict=True))
_SEPARATOR = r"[\s|•·∙●▪■◆♦⋅│,;:/~–—\-\u2600-\u27bf\ue000-\uf8ff\ufe0f\u200b\ufeff\U0001f300-\U0001faff]"
_SEPARATORS = re.compile(f"{_SEPARATOR}*")
_WORDLESS_LINES = re.compile(r"(?:[^\w\n]*+\n|[_\W]*+\Z|_{3,}\s*?\n)*+")
_BULLET = re.compile(r"\s*[-•*] ")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_HEAD = 200  # characters, within which a bullet is only an ornament of the name


class Edit(NamedTuple):
    """A stretch of a text, and what takes its place."""

    kind: str
    start: int
    end: int
    text: str = ""


def cased(word: str, like: str) -> str:
    """Give a word in lower case the capitals of the one that it replaces."""
    if like.isupper() and len(like) > 1:
        return word.upper()
    return word.capitalize() if like[0].isupper() else word


def apart(edits: Iterable[Edit]) -> list[Edit]:
    """Put edits in order, and drop each that overlaps an earlier one."""
    kept: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: edit.start):
        if not kept or edit.start >= kept[-1].end:
            kept.append(edit)
    return kept


def closed_up(text: str, edits: Sequence[Edit]) -> Iterator[Edit]:
    """Join neighbouring deletions, and widen each over what it would strand.

    The result must not show how many details there were, or how they were laid out.
    """
    merged: list[Edit] = []
    for edit in edits:
        last = merged[-1] if merged else None
        joins = (
            last
            and not last.text
            and (not edit.text or last.kind in ("title", "label") or last.end == edit.start)
        )
        if (
            last
            and joins
            and not _ALPHANUMERIC.search(text, last.end, edit.start)
            and not _keeps_break(text, last, edit)
        ):
            merged[-1] = edit._replace(start=last.start)
        else:
            merged.append(edit)
    done = 0
    for at, edit in enumerate(merged):
        limit = merged[at + 1].start if at + 1 < len(merged) else len(text)
        edit = edit if edit.text or edit.kind == "gendered_word" else _widened(text, edit, done, limit)
        done = edit.end
        yield edit


def _keeps_break(text: str, first: Edit, second: Edit) -> bool:
    """Whether joining two deletions would run together what is left of two lines."""
    if "\n" not in text[first.end : second.start]:
        return False
    before = text[max(0, first.start - 200) : first.start].rpartition("\n")[2]
    return bool(_ALPHANUMERIC.search(before))


def _widened(text: str, edit: Edit, low: int, high: int) -> Edit:
    left, right = edit.start, edit.end  # out to the nearest letters or digits in the line
    while left > low and text[left - 1] != "\n" and not text[left - 1].isalnum():
        left -= 1
    while right < high and text[right] != "\n" and not text[right].isalnum():
        right += 1
    opens, closes = left == 0 or text[left - 1] == "\n", right == len(text) or text[right] == "\n"
    if opens and closes:
        return _whole_lines(text, edit._replace(start=left, end=min(right + 1, high)), low, high)
    before, after = _unwrapped(text[left : edit.start], text[edit.start : edit.end], text[edit.end : right])
    closing, opening = _separators(before[::-1])[::-1], _separators(after)
    lead, tail = before.removesuffix(closing), after.removeprefix(opening)
    if opens:
        bullet = _BULLET.match(before) if left > _HEAD else None
        new = (bullet[0] if bullet else "") + re.split(r"[\s.]", tail)[-1]
        if left == low == 0 or not _ALPHANUMERIC.search(text, 0, left):
            left = low
    elif closes:
        new = (
            lead
            + ("" if lead.endswith(".") else re.sub(r"[^.!?)]", "", tail)[:2])
            + "\r" * after.endswith("\r")
        )
    elif tail.startswith((".", ")", "!", "?")):
        new = lead + (tail[1:] if lead.endswith(".") else tail)
    else:
        new = lead + (closing if closing.strip() or lead.endswith((".", "(")) else opening or closing) + tail
    return Edit(edit.kind, left, right, new)


def _whole_lines(text: str, edit: Edit, low: int, high: int) -> Edit:
    """Take the blank lines and rules below along, if there are some above or nothing is left on one side."""
    below = _WORDLESS_LINES.match(text, edit.end, high)
    end = below.end() if below and (high == len(text) or below[0].endswith("\n")) else edit.end
    if low == 0 and not _ALPHANUMERIC.search(text, 0, edit.start):
        return edit._replace(start=0, end=end)
    if end == len(text):
        return edit._replace(start=low + len(text[low : edit.start].rstrip()), end=end)
    above = text[max(0, edit.start - 200) : edit.start - 1].rpartition("\n")[2]
    return edit if _ALPHANUMERIC.search(above) else edit._replace(end=end)


def _unwrapped(before: str, deleted: str, after: str) -> tuple[str, str]:
    """Drop the brackets, quotes and stars around a deletion, and those whose other half it takes along."""
    for opening, closing in ("()", "[]", "“”", "<>"):
        if (excess := deleted.count(opening) - deleted.count(closing)) > 0:
            after = after.replace(closing, "", excess)
        elif excess:
            before = before.replace(opening, "", -excess)
    layers = 0
    while layers < min(len(before), len(after)) and _WRAPPERS.get(before[-1 - layers]) == after[layers]:
        layers += 1
    before, after = before[: len(before) - layers], after[layers:]
    return before, after.removeprefix('"') if deleted.count('"') % 2 else after


def _separators(marks: str) -> str:
    return match[0] if (match := _SEPARATORS.match(marks)) else ""
