"""Scores the runs of words in a document's head by where they stand, and by what stands beside them."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Literal

from unslant.debias.people.identity import words
from unslant.debias.people.identity.runs import WORD, Reader, Run, full_words, titles_before, word_at
from unslant.debias.people.identity.words import (
    CONTACT_HEADINGS,
    CREDENTIALS,
    DOCUMENTS,
    HIDDEN,
    NO_NAME,
    PARTICLES,
    PLAIN_NAME,
    is_given_name,
)
from unslant.debias.people.tokens import plain

Candidate = tuple[float, Run]
LineKind = Literal["preamble", "profile", "sidebar", "section", "history", "job", "other"]

# What a line's place adds to a run's score.
_FIRST, _EARLY, _LATER, _IN_HISTORY = 3.0, 1.0, -1.0, -7.0
_MAX_LINES, _SHORT_LINE, _READ_CHARS = 30, 70, 200
_LINE = re.compile(r"^[^\w\0\n]*+[\w\0][^\n\r]*", re.M)
_WORD_START = re.compile(r"(?<![^\W_])(?<!\w[-'’])[^\W\d_]")
_YEARS = re.compile(r"(?:19|20)\d\d\s*(?:[-–—]|to\b)|[-–—]\s*(?:19|20)\d\d\s*[-–—)]")
_LEAD_INS = DOCUMENTS | CONTACT_HEADINGS
(_FILLERS,) = words.classes("heading_fillers")


def in_head(reader: Reader, end: int) -> Iterator[Candidate]:
    """Score the runs in the first lines, up to a work history: names there are employers'."""
    lines = [line.span() for line in islice(_LINE.finditer(reader.text, 0, end), _MAX_LINES)]
    standing, seen, has_sidebar = _FIRST, 0, False
    for at, (start, stop) in enumerate(lines):
        if (
            seen >= 3
            and stop - start > _SHORT_LINE
            and not is_given_name(reader.text[start:stop].split(None, 1)[0])
        ):
            continue
        place = max(standing, _EARLY) if has_sidebar else standing
        for score, run in _in_line(reader, lines, at, place):
            yield score - at / 100, run
        kind = _kind(reader.text[start : min(stop, start + _READ_CHARS)])
        if kind == "history":
            return
        has_sidebar |= kind == "sidebar"  # LinkedIn prints its sidebar before the name
        if kind != "preamble" and (kind != "profile" or seen):
            seen += 1
            standing = min(standing, _EARLY if seen < 3 and kind in ("job", "other") else _LATER)


def beside(reader: Reader, at: int) -> Iterator[Candidate]:
    """Score the runs in the lines around a contact detail, wherever it stands."""
    low = reader.text.rfind("\n", 0, max(0, at - 100)) + 1
    lines = [line.span() for line in _LINE.finditer(reader.text, max(low, at - 300), at + 150)]
    for number in range(len(lines)):
        yield from _in_line(reader, lines, number, _IN_HISTORY + 2)


@lru_cache(maxsize=2_000)
def _kind(line: str) -> LineKind:
    found = re.findall(r"[^\W\d_]+", line.lower())
    present = set(found) - _FILLERS
    if len(found) < 5 and HIDDEN not in line:
        if present & words.HISTORY and present <= words.VOCABULARY:
            return "history"
        if found in (["top", "skills"], ["competenze", "principali"]):
            return "sidebar"
        if present & words.SECTIONS and not present & DOCUMENTS:
            return "profile" if present <= {"profile", "profilo"} else "section"
    if present <= CONTACT_HEADINGS or (present & DOCUMENTS and len(found) < 9):
        return "preamble"
    return "job" if any(map(words.is_job_word, found[:6])) else "other"


def _in_line(
    reader: Reader, lines: Sequence[tuple[int, int]], at: int, standing: float
) -> Iterator[Candidate]:
    text, (start, end) = reader.text, lines[at]
    done, previous = start, ""
    is_promising = standing >= _EARLY or HIDDEN in text[max(0, start - 9) : end + 9]
    starts = _WORD_START.finditer(text, start, min(end, start + _READ_CHARS))
    for match in islice(starts, 14 if is_promising else 1):
        if previous.isupper() and previous.lower() in words.HISTORY:
            return
        if match.start() < done or not (word := word_at(text, match.start())):
            continue
        gap, before = text[done : word.start], previous
        done, previous = word.end, word.text
        if reader.weight(word) < (-3 if standing >= _EARLY else 0) and word.key not in words.TITLES:
            continue
        is_lower = not word.is_capitalised and (word.key not in PARTICLES or text[start:end].islower())
        lead = _by_what_precedes(before, gap, is_lower, text[start : word.start])
        if lead < (-4 if standing >= _EARLY else -2) or (lead < -2 and reader.weight(word) < 0):
            continue
        run = reader.run(word.start, any_case=is_lower)
        if not run or (lead < -2 and "," in text[run[0].start : run[-1].end]):
            continue
        done, previous = run[-1].end, run[-1].text
        if len(run) < 3 and not before and not WORD.search(text, done, end):
            run = _stacked(reader, run, lines[at + 1 : at + 3])
        score = reader.score(run) + 3 * (titles_before(text, run[0].start) < run[0].start)
        if standing == _FIRST and text[start:end].strip() == word.text == run[-1].text:
            below = [_kind(text[slice(*line)][:_SHORT_LINE]) for line in lines[at + 1 : at + 2]]
            score += 3 * (below == ["job"] and reader.weight(word) >= PLAIN_NAME)  # some have only one name
        neighbours = _by_neighbours(text, run, lines, at, standing)
        is_plain_english = score <= 0 and HIDDEN not in text[start : end + 9]  # "Visual Basic"
        if (
            score + standing + lead < -1
            or (is_plain_english and not is_given_name(run[0].text))
            or reader.is_thing(run)
        ):
            continue
        follows = _by_what_follows(reader, run, end, is_first=standing == _FIRST)
        if is_lower and (follows < 0 or not _is_lower_case_name(reader, run)):
            continue
        yield score + standing + lead + follows + neighbours, run


def _by_what_precedes(word: str, gap: str, is_lower: bool, line: str) -> float:
    if not word or word.lower() in _LEAD_INS or HIDDEN in gap:
        return 0
    if gap in (" ", "\xa0"):  # "Software Engineer Nikhil Rao"
        return NO_NAME if is_lower or word.islower() else -3
    if "@" in gap or "&" in gap or (is_lower and gap.strip() in (",", ".", ";", ":", "(", "'", "’")):
        return NO_NAME
    if gap.startswith((". ", "! ")) and len(word) > 3:
        return -2.5
    is_labelled = ":" in gap and _kind(line) not in ("profile", "job")
    return -4 if is_labelled or is_lower or gap.endswith("(") else -1


def _by_what_follows(reader: Reader, run: Run, end: int, is_first: bool) -> float:
    text, last = reader.text, run[-1]
    match = WORD.search(text, last.end, min(end, last.end + 80))
    if not match or HIDDEN in (gap := text[last.end : match.start()]):
        return 0.5
    word, mark = match[0], gap.strip()
    if mark in ("'", "’"):  # a possessive
        return 1 if DOCUMENTS.intersection(text[match.end() : match.end() + 12].lower().split()) else -1
    if plain(word) in CREDENTIALS and not word.islower() and mark in (",", ""):
        return 2
    if word.lower() in DOCUMENTS:
        return 1
    if gap == " " and word.islower():
        is_verb = words.is_verb(word, reader.language)
        return -2.5 if not is_verb else 1.5 if len(run) > 1 or is_given_name(last.text) else 0.5
    if gap == " ":
        return -0.5 if len(run) > 1 else -2.5
    if words.is_job_word(word.lower()) or _kind(text[match.start() : end][:_SHORT_LINE]) == "job":
        return 0 if len(run) == 1 else 1 if is_first or mark != "," else -1
    if mark == "," and not is_first and not word.islower():
        return -4  # "Luisa Spagnoli, Perugia"
    return -2 if mark == "&" or (mark == ":" and len(run) == 1) else 0


def _by_neighbours(text: str, run: Run, lines: Sequence[tuple[int, int]], at: int, standing: float) -> float:
    """A name stands by its contact details and above a job title, and an employer's by its years."""
    following = next((line for line in lines[at + 1 : at + 4] if line[0] >= run[-1].end), lines[at])
    score = 0.0
    if HIDDEN in text[lines[max(0, at - 1)][0] : following[1]]:
        score += 2 if standing < _FIRST else 1.5
    elif following != lines[at] and len(run) > 1 and _kind(text[slice(*following)][:_SHORT_LINE]) == "job":
        score += 1.5
    if standing < _FIRST:
        score -= 4 * bool(_YEARS.search(text, lines[at][0], min(following[1], following[0] + _SHORT_LINE)))
        score -= not any(is_given_name(word.text) for word in run)
        score -= 2 * (standing < _EARLY and (len(run) == 1 or run[-1].text.islower()))
    return score


def _is_lower_case_name(reader: Reader, run: Run) -> bool:
    weights = list(map(reader.weight, run))
    is_plain = min(weights) > 0 and (max(weights) >= PLAIN_NAME or is_given_name(run[0].text))
    return 1 < len(run) < 6 and (is_plain or any(map(reader.is_echoed, run)))


def _stacked(reader: Reader, run: Run, lines: Sequence[tuple[int, int]]) -> Run:
    """Join a name that has a line for each word."""
    for start, end in lines:
        first = WORD.search(reader.text, start, end)
        more = reader.run(first.start(), any_case=run[0].text.islower()) if first else []
        if not more or WORD.search(reader.text, more[-1].end, end):
            break
        if len(full_words(more)) > 1 + (more[0].key == "st"):
            break
        if reader.is_echoed(more[-1]) and not words.is_job_word(more[-1].key):
            run = run + more
            continue
        if len(run) > 1 and run[-1].start < reader.text.find("\n", run[0].end):  # a whole name on one line
            break
        weight, is_given = reader.weight(more[-1]), is_given_name(run[0].text)
        if more[-1].text.isupper() < run[0].text.isupper() or (len(more) > 1 and not full_words(more)):
            break
        if weight < (3 if len(run) > 1 else -2.5 if is_given else 1) or words.is_role(more[-1].key) > (
            is_given and weight > 0
        ):
            break
        run = run + more
    return run
