"""Finds the later mentions of a name, and leaves what is only spelt like it: "John Deere", "May 2019"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from unslant.debias.people import english
from unslant.debias.people.identity import words
from unslant.debias.people.identity.naming import Name
from unslant.debias.people.identity.runs import Run, Word, full_words, titles_before
from unslant.debias.people.identity.words import (
    LETTER,
    NAME_WORD,
    PARTICLES,
    PLAIN_NAME,
    SUFFIXES,
    WordIndex,
    keys,
    line_around,
)
from unslant.debias.people.tokens import plain

_NAMED_THINGS, _BIOGRAPHY_VERBS, _BEFORE_THINGS = words.classes("named_things biography_verbs before_things")
(_DISEASES,) = words.classes("diseases")
_LEAD_INS = english.CLOSED.union(english.ADVERBS, *words.classes("lead_ins"))
_THINGS = words.TOOLS | words.MONTHS
_IN_FOOTERS = words.DOCUMENTS | {"", "p", "di", "of"}

_JOINS = re.compile(r"\.?[ \xa0]{1,2}|, ?|[._]")
_BEFORE = re.compile(rf"(?<![\w'’-])({LETTER}[\w'’-]*+)([^\w\n]{{1,4}})\Z")
_AFTER = re.compile(r"(['’][sS]?(?!\w))?([^\w\n]{0,4})(\w[\w-]*)?")
_FOOTER = re.compile(
    r"\b(?:page|pag(?:ina)?|p\.|cv|r[eé]sum[eé]|curriculum)(?!\w)"
    r"|^\W*[\w'’-]+\W+\d\d?(?: ?(?:/|of|di) ?\d\d?)?\W*$",
    re.I,
)
_SIGNED = re.compile(r"(?:ly|regards|best|wishes|thanks|you|cheers|saluti|fede|firma)[,.:]?\s+\Z", re.I)
_INITIALS_BEFORE = re.compile(r"(?<![\w.])(?:[A-Z]\. ?){1,3}\Z|(?<![\w.])[B-HJ-Z] \Z")
_INITIALS_AFTER = re.compile(r",? ((?:[A-Z]\.){1,3})| ([A-Z])[A-Z]?(?=[,.;]|$)", re.M)


def find_mentions(text: str, index: WordIndex, name: Name, language: str) -> list[Run]:
    """Find each place where the subject is named, those of `name` among them."""
    spellings = {word.text for run in name.places for word in run if not word.is_initial}
    spellings |= {part for word in spellings for part in re.split("[-‐‑]", word)}
    known = set(map(plain, spellings))
    forms = {form for word in spellings for form in (word, word.upper(), word.title(), plain(word))}
    # The index knows Latin-1 alone: it sees "Łukasz" from its second letter, and nothing of "Иван".
    starts = {start - text[max(0, start - 1) : start].isalpha() for start in index.starts(keys(forms))}
    starts |= {
        match.start() for form in forms if max(form[:2]) > "ÿ" for match in re.finditer(re.escape(form), text)
    }
    mentions, done = list(name.places), 0
    for at in sorted(starts):
        if at < done or text[max(0, at - 1) : at].isalpha():
            continue
        if any(run[0].start <= at < run[-1].end for run in name.places):
            continue
        run = list(_run(text, at, known))
        while run and (run[-1].is_initial or run[-1].text in PARTICLES):
            run.pop()
        done = run[-1].end if run else at
        if run and (run := _mention(text, run, name, language)):
            mentions.append(run)
    return sorted(mentions, key=lambda run: run[0].start)


def _run(text: str, at: int, known: set[str]) -> Iterator[Word]:
    """Read the name's words from `at`, with any initials between them."""
    seen: set[str] = set()
    while (match := NAME_WORD.match(text, at)) and len(seen) < 8:
        letters = plain(match[0])
        is_extra = bool(seen) and match[0][0].isupper() and (len(letters) == 1 or letters in SUFFIXES)
        if letters in seen or not (letters in known or is_extra):
            return
        seen.add(letters)
        yield Word(match[0], *match.span())
        gap = _JOINS.match(text, match.end())
        if not gap or (gap[0].startswith(". ") and len(letters) > 2):
            return
        at = gap.end()


def _mention(text: str, run: Run, name: Name, language: str) -> Run:
    """Give the words of a mention, with its initials; none if they name something else."""
    start, end = run[0].start, run[-1].end
    is_plain = any(words.weight(word.key, language) >= PLAIN_NAME for word in full_words(run))
    known = [word for word in run if len(word.text) > 1 or not word.text.isascii()]
    roles = {name.roles[key] for word in known if (key := plain(word.text)) in name.roles}
    is_full = len(roles) > 1 or sum(len(word.text) > 1 for word in full_words(run)) > 1
    if all(word.text.islower() for word in run):
        is_written_so = name.places[0][0].text.islower()
        return run if (is_full + is_plain + is_written_so) > 1 else []
    if is_full or (titles_before(text, start) < start and not text.endswith("MS ", 0, start)):
        return run
    initials = {letters[:1] for letters, role in name.roles.items() if role != "last"}
    if roles == {"last"}:
        before, after = (
            _INITIALS_BEFORE.search(text, max(0, start - 9), start),
            _INITIALS_AFTER.match(text, end),
        )
        if before and before[0][0].lower() in initials and not re.match(" [A-Z][a-z]", text[end : end + 3]):
            return [Word(before[0].rstrip(), before.start(), before.start() + len(before[0].rstrip())), *run]
        if after and (letters := after[1] or after[2])[0].lower() in initials and (after[1] or is_plain):
            return [*run, Word(letters, after.start(1 if after[1] else 2), after.end())]
    return run if _is_person(text, run, is_plain, language) else []


class _Context(NamedTuple):
    previous: str
    left: str  # the marks between that word and the name
    possessive: str
    right: str
    following: str


def _is_person(text: str, run: Run, is_plain: bool, language: str) -> bool:
    """Judge a first name or a surname that stands alone. A plain one is no ordinary word."""
    start, end, word = run[0].start, run[-1].end, run[-1].key
    low, high = line_around(text, start)
    before, after = _BEFORE.search(text, max(low, start - 40), start), _AFTER.match(text, end, high)
    near = _Context(*(before.groups() if before else ("", "")), *(after.groups("") if after else ("",) * 3))
    if not near.following and _SIGNED.search(text, max(0, start - 20), start):
        return True
    beside = {near.previous.lower(), near.following.lower().rstrip("0123456789")}
    if high - low < 60 and beside <= _IN_FOOTERS and _FOOTER.search(text[low:high]):
        return word not in words.MONTHS or (word != "page" and not near.right.isspace())
    if _is_in_another_name(near, word, text[max(low, start - 30) : start]):
        return False
    if word in english.CLOSED or (
        near.possessive and (word in _DISEASES or (word in _THINGS and near.left == " "))
    ):
        return False
    if near.possessive:
        return (
            near.right == " "
            and near.following.islower()
            and (is_plain or not words.is_role(word) or near.previous.islower())
        )
    if is_plain:  # but not as a town, or in a list of tools or firms
        is_town = words.is_place(near.following) or re.fullmatch("[A-Z]{2}|Inc|LLC|Ltd", near.following)
        is_listed = (
            near.left == ", " and near.previous[0].isupper() and near.previous.lower() not in _LEAD_INS
        )
        return not (
            (near.right == ", " and is_town) or (is_listed and not words.is_verb(near.following, language))
        )
    return _word_is_person(near, run[-1], language)


def _is_in_another_name(near: _Context, word: str, before: str) -> bool:
    """True in "John Deere", "at Ford", "University of Chester" and "Parkinson's disease"."""
    previous, following = near.previous.lower(), near.following
    if near.left in (" ", "-", " & ") and near.previous[0].isupper():
        is_lead_in = previous in _LEAD_INS or previous.endswith("ly")
        if not is_lead_in or near.left != " ":
            return True
    if near.right == "-" or (
        near.right.strip() in ("", "&") and following[:1].isupper() and following != "I"
    ):
        return True
    if (near.right == " " and following in _NAMED_THINGS) or (
        previous in ("st", "mt", "ft") and "." in near.left
    ):
        return True
    if near.left == " " and previous == "of":
        return bool(re.search(r"[A-Z]\w+ of \Z", before))
    is_owner = bool(near.possessive) and following.islower() and previous != "the"
    return near.left == " " and previous in _BEFORE_THINGS and not is_owner


def _word_is_person(near: _Context, word: Word, language: str) -> bool:
    """A name that is also a word must act as a person does: "Grace led", "thanks to Grace"."""
    following, is_thing = near.following, word.key in _THINGS
    if near.right == " " and following.islower() and words.is_verb(following, language):
        is_plural = following.endswith("s") and "NOUN" in english.lemmas(following)
        is_object = is_plural and following not in _BIOGRAPHY_VERBS | english.AUXILIARIES  # "Cook meals"
        if is_object and (is_thing or "VERB" in english.lemmas(word.key)):
            return False
        return not is_thing or near.left != " " or near.previous.lower() in english.ADVERBS
    if is_thing or word.key in words.VOCABULARY or words.is_place(word.key) or word.text.isupper():
        return False
    is_bare = near.right != " " or following in english.CLOSED or following in english.ADVERBS
    is_governed = near.left == " " and near.previous.islower() and "ADJ" not in english.lemmas(near.previous)
    return is_bare and is_governed and near.previous not in ("and", "or", "as", "e", "come")
