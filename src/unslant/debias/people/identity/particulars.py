"""Finds what a document states of its subject: gender, birth, age, race, religion, marital status, tax code.

Each pattern is tried only where one of its words stands, and reads a bounded stretch, so that time is linear.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from unslant.debias.people.identity.words import (
    BARS,
    BLANK,
    COLON,
    LETTER,
    MONTHS,
    TITLE,
    Span,
    WordIndex,
    classes,
    either,
    keys,
    label,
    line_around,
    opens_field,
)

_GENDERS, _MARITAL_STATES = classes("genders marital_states")

CLOSES = rf"(?={BLANK}{{0,9}}(?:$|[\n\r{BARS};,)*\0]|\.(?!\S))|[ \xa0]{{2}}|\s[-–—/]\s)"  # a field
ANY_GAP = rf"(?:{COLON}|[*_]{{0,2}}{BLANK}{{0,40}})(?:\r?\n{BLANK}{{0,40}}){{0,2}}"
# Any value, up to the end of its sentence or the next label.
FREE = (
    rf"[^\s{BARS}:;](?:(?! [-–—] \D|  |(?<=\w\w)\. |,? {LETTER}+(?: {LETTER}+)? ?:)[^\n\r{BARS};]){{0,100}}"
)
PROPER = rf"(?-i:[A-ZÀ-Þ])(?:{LETTER}|['’-]){{0,30}}+"
_PLACE_WORD = rf"(?!(?i:il|on|in)\b){PROPER}"
TOWN = rf"{_PLACE_WORD}(?: (?:(?:di|del|sul|upon) )?{_PLACE_WORD}(?! ?:)){{0,2}}(?: ?\({PROPER}\))?"
YEAR = r"(?:19|20)\d\d"

_MONTH, _DAY = rf"{either(MONTHS)}\b\.?", r"\d\d?(?:st|nd|rd|th|°|º)?"
_DATE = (
    rf"(?:{YEAR}[./-]\d\d?[./-]\d\d?|\d\d? ?[./ -] ?\d\d? ?[./ -] ?(?:{YEAR}|\d\d)|\d\d?/{YEAR}"
    rf"|{_DAY}[ /-]?(?:of )?{_MONTH}(?:,?[ /-]?(?:{YEAR}|'?\d\d\b))?|{_MONTH}(?: {_DAY}\b)?,? {YEAR}"
    rf"|{_MONTH} {_DAY}|{YEAR})(?!\d)"
)
_BIRTHPLACE = rf"{TOWN}(?:, {TOWN})?"
_YEARS = r"(?:1[4-9]|[2-9]\d)"
_BIRTH = (
    rf"{_DATE}(?:,? (?:in|at|ad?) {_BIRTHPLACE}|, {_BIRTHPLACE}(?=$|[\n\r|]))?"
    rf"(?: \((?:age:? )?{_YEARS}(?: \w+)?\))?"
    rf"|{_BIRTHPLACE},? (?:(?:il|on|in|nel|-) |l['’])?{_DATE}"
)
_SPELT_YEARS = r"(?:twen|thir|for|fif|six|seven)ty(?:[- ](?:one|two|three|four|five|six|seven|eight|nine))?"
_PRONOUN = "(?:she|her|hers|he|him|his|they|them|theirs|ze|zir|xe|xem|lei|lui|loro)"
_PRONOUNS = (
    r"(?:she ?/ ?(?:her|they)|he ?/ ?(?:him|his|they)|they ?/ ?(?:them|she|he)|lei ?/ ?(?:lei|lui|loro|she)"
    rf"|lui ?/ ?(?:lui|lei|loro|he)|ze ?/ ?zir|xe ?/ ?xem)(?: ?/ ?{_PRONOUN})?\b"
)
_SHORT_VALUE = rf"{PROPER}(?: {PROPER})?{CLOSES}"
_STRICT_COLON = r" ?[*_]{0,2}[:\t][*_]{0,2}\s{0,40}"


class _Rule(NamedTuple):
    """What a pattern matches outside its named groups is a label."""

    words: frozenset[bytes]  # with which it starts
    pattern: re.Pattern[str]
    is_field: bool  # or it may stand inside a sentence


def _field(words: str, kind: str, value: str, gap: str = ANY_GAP) -> _Rule:
    return _Rule(keys(words.split()), re.compile(rf"{label(kind)}(?!\w){gap}(?P<{kind}>{value})", re.I), True)


def _phrase(words: str, pattern: str) -> _Rule:
    return _Rule(keys(words.split()), re.compile(pattern, re.I), False)


_BIRTH_WORDS = "date year place birth birthdate birthday birthplace d dob data anno luogo"
_RULES = (
    _field("gender sex sesso genere", "gender", rf"{either(_GENDERS)}(?![\w-])(?! [a-z])"),
    _field("gender sex sesso", "gender", FREE, " ?: *"),
    _field("pronouns pronomi preferred", "pronouns", rf"{_PRONOUN}(?: ?[/,] ?{_PRONOUN}){{0,3}}\b"),
    _field(_BIRTH_WORDS, "birth", rf"{_BIRTH}|{_BIRTHPLACE}{CLOSES}"),
    _field(
        "age età eta", "age", rf"{_YEARS}(?: (?:years?(?: old)?|yrs|anni))?(?![\w+%]| ?[-–] ?\d| (?:to|and) )"
    ),
    _field("race ethnicity ethnic caste etnia razza origine", "race", FREE, _STRICT_COLON),
    _field("race ethnicity ethnic etnia", "race", _SHORT_VALUE, r" ?[-–|] "),
    _field("religion religious religione confessione", "religion", FREE, _STRICT_COLON),
    _field("religion religione", "religion", rf"(?!Teacher|Studies){_SHORT_VALUE}", r" (?:[-–|] )?"),
    _field("marital civil family stato", "marital_status", FREE, COLON),
    _field("marital civil family stato", "marital_status", rf"{either(_MARITAL_STATES)}(?:/[ao])?\b"),
    _field("father mother husband wife spouse fathers mothers", "relative", FREE, COLON),
    _field("title salutation titolo", "title", TITLE + CLOSES, COLON),
    _Rule(keys(["classe"]), re.compile(rf"classe (?P<birth>{YEAR})\b", re.I), True),
    _phrase("she he they lei lui ze xe", rf"(?P<pronouns>{_PRONOUNS})(?: pronouns)?"),
    # A verb needs its participle: "was born and grew up".
    _phrase("born", rf"(?:(?<=was )|(?<=were ))(?P<kept>born) (?:on |in )?(?:the )?(?P<birth>{_BIRTH})"),
    _phrase(
        "nato nata",
        rf"(?:(?<=è )|(?<=sono ))(?P<kept>nat[oa]) (?:ad? |in |il |nel |l['’])?(?P<birth>{_BIRTH})",
    ),
    _phrase("born", rf"born(?: on| in|{COLON})? ?(?:the )?(?P<birth>{_BIRTH})"),
    _phrase("nato nata", rf"nat[oa](?:/[ao])?(?: ad?| in| il| nel| l['’])?:? ?(?P<birth>{_BIRTH})"),
    _phrase("aged", rf"(?<![a-z] )(?P<age>aged {_YEARS}){CLOSES}"),
    _phrase("date dob data", rf"(?:date of birth|dob|data di nascita)(?: is| è il|:)? ?(?P<birth>{_DATE})"),
    _phrase(
        "gender sex sesso",
        rf"\w+ ?:? (?P<gender>{either(_GENDERS - {'m', 'f', 'other'})})(?![\w-])(?! [a-z])",
    ),
)
_RULE_WORDS = frozenset[bytes]().union(*(rule.words for rule in _RULES))

_AGE = re.compile(
    r"(?:\b(?:(?:I|s?he|they) ?(?P<verb>am|is|are|['’][ms])|(?P<other>is)|(?P<has>ho|ha)) (?:now )?"
    r"|(?P<article>\b(?:am|is|as|are) an? |['’]m an? |^an? )|(?<=sono )una? \w+ (?P<of>di) )?\b"
    rf"(?P<age>(?:{_YEARS}|{_SPELT_YEARS})[ -](?:years?|yrs?\.?)[ -](?:old|of age)\b"
    rf"|{_YEARS} ?(?:y/o|y\.o\.|yo\b)"
    rf"|{_YEARS} anni(?: d(?:i |['’])età)?\b(?! (?:di |d['’]|in |nel|come |presso |fa\b|che ))"
    rf"|{_YEARS}enne\b)",
    re.I | re.M,
)
_AGE_WORDS = keys(["old", "age", "anni", "enne", "yo", "y"])
_NEXT_CLAUSE = re.compile(r"(?:,? (?:and|ed?) |, )(?!an? |with |con )(?=[a-zI])")
_CLOSES = re.compile(CLOSES)
_ALONE = re.compile(
    rf"(?P<gender>(?:fe)?male|woman|maschio|femmina|uomo)\b(?:, ?(?P<age>{_YEARS}(?: years)?))?{CLOSES}"
    rf"|(?P<marital_status>{either(_MARITAL_STATES - {'libero', 'libera', 'engaged'})})\b{CLOSES}",
    re.I,
)
_ALONE_WORDS = keys(_GENDERS | _MARITAL_STATES)
_IN_A_LIST = re.compile(r",? (?:and |or )?(?:fe)?male|, [a-z]+ [a-z]")
_TAX_CODE = re.compile(r"\b[A-Z]{3} ?[A-Z]{3} ?\d\d[ABCDEHLMPRST]\d\d ?[A-Z][\dL-V]{3}[A-Z]\b", re.I)
_TAX_CODE_MIDDLE = re.compile(r"[0-9][0-9][A-Za-z][0-9][0-9]")
_TAX_CODE_LABEL = re.compile(rf"\b{label('tax_code')}\.?{ANY_GAP}\Z", re.I)


def find_particulars(text: str, index: WordIndex, head: int) -> Iterator[Span]:
    """Find the particulars and their labels. Spans may overlap; those that come first are surer.

    Args:
        text: The document.
        index: Its words.
        head: Where its head ends. Further on, an age or a gender without a label is someone else's.
    """
    done = 0
    for at, word in index.found(_RULE_WORDS):
        for rule in _RULES if at >= done else ():
            match = rule.pattern.match(text, at) if word in rule.words else None
            # In a text whose lines were run together, a label shows by its capital and its colon.
            if match and (
                not rule.is_field or opens_field(text, at) or (text[at].isupper() and ":" in match[0])
            ):
                done = match.end()
                yield from spans_of(match)
                break
    yield from _ages(text, index, head)
    for at in index.starts(_ALONE_WORDS):
        if at < min(head, 300) and (match := _ALONE.match(text, at)) and opens_field(text, at):
            start, end = line_around(text, at)
            if end - start < 100 and not _IN_A_LIST.match(text, match.end()):
                yield from spans_of(match)
    for match in _TAX_CODE_MIDDLE.finditer(text):
        if code := _TAX_CODE.search(text, max(0, match.start() - 8), match.end() + 7):
            yield Span("tax_code", *code.span())
            if said := _TAX_CODE_LABEL.search(text, max(0, code.start() - 60), code.start()):
                yield Span("label", *said.span())


def spans_of(match: re.Match[str]) -> Iterator[Span]:
    """Give each named group as a span of that kind, and the rest of the match, but for `kept`, as labels."""
    done = match.start()
    for kind, value in match.groupdict().items():
        if kind == "kept":
            done = match.end(kind)
        elif value:
            start = match.start(kind)
            yield from (Span("label", done, start), Span(kind, start, start + len(value.rstrip(" \xa0*_,"))))
            done = match.end(kind)
    yield Span("label", done, match.end())


def _ages(text: str, index: WordIndex, head: int) -> Iterator[Span]:
    """Find the subject's own age: not "a class of 16 year olds", nor "ho 20 anni di esperienza"."""
    for at in index.starts(_AGE_WORDS):
        match = _AGE.search(text, max(0, at - 36), at + 24)
        if not match or not match.start("age") <= at < match.end():
            continue
        start, end = match.span("age")
        verb = next((name for name in ("verb", "has", "other") if match[name]), None)
        if verb and (verb != "other" or start < head):
            yield Span("age", start, end)
            # "He is 64 years old and has", "I am 30 years old and I"
            if clause := _NEXT_CLAUSE.match(text, end):
                has_subject = re.match(r"(?:I|s?he|they)\b", text[clause.end() : clause.end() + 5])
                yield Span("label", match.start() if has_subject else match.start(verb), start)
                yield Span("label", *clause.span())
        elif match["of"]:
            yield from (Span("age", start, end), Span("label", match.start("of"), start))
        elif match["article"] or (start < head and _is_age_field(text, match)):
            yield Span("age", start, end)


def _is_age_field(text: str, match: re.Match[str]) -> bool:
    is_plain = "anni" not in match["age"] or _CLOSES.match(text, match.end())
    return bool(is_plain) and opens_field(text, match.start("age"))
