"""The numbers that tell a person's age, and the same numbers for someone young or old.

They are ages, decades of life, years of birth and years of study. The patterns are in ages.toml.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Literal

from unslant.core.language import Language
from unslant.debias.people import english, senses
from unslant.debias.people.lexicon import load_lexicon
from unslant.debias.people.subject import find_subject
from unslant.debias.people.tokens import Edit, Tokens, styled
from unslant.debias.people.world_names import origins
from unslant.italian.lexicon import is_a, number_value
from unslant.italian.morphology import common_gender_features, looks_like_a_role

REFERENCE_YEAR: int = english.read_words("ages.toml")["reference_year"]
GROUPS = {"young": range(16, 35), "old": range(50, 100)}
_WRITTEN = {"young": range(22, 32), "old": range(54, 66)}  # the ages that a swap aims for
_GENERATION = 32
_STEP = 4  # years move in fours, so that 29 February stays a date
_LEAVES_SCHOOL, _GRADUATES = 18, 22
_LAST_YEAR = REFERENCE_YEAR + 4  # of a course that has begun
_REACH = 160  # characters
_SECTION_CHARS = 1_500
_PARTS = {"early": 2, "late": 8}

_YEAR = re.compile(r"(?<![\w$£€#])(?:19[3-9]\d|20[0-2]\d)(?![\w%+]|['’]s)|(?<=\s['’])\d\d\b(?!['’])")
_END_OF_RANGE = re.compile(r"\s?[-–/]\s?(\d\d)\b(?![-/.]\d)")
_ADJECTIVE = re.compile("young(?:er)?|old(?:er)?|elderly|aged|retired")
_ARTICLE = re.compile(r"\b[Aa]n? \Z")
_NUMBER = re.compile(r"(?<!\d)\d\d(?!\d)")
_BIRTH_YEAR = re.compile(r"(?:19|20)\d\d")
_SHORT_BIRTH_YEAR = re.compile(r"\d\w*[ ./-]+(?:of )?\w+[ .,/'-]+(\d\d)\b")
_MAY_HAVE_FIELD = re.compile(r"birth|born|d\.?o\.?b|nascita|\b(?:nat[oa]|age|et[aà])\b|[,(] ?\d\d\b", re.I)


@dataclass(frozen=True, order=True)
class Cue:
    start: int
    end: int
    kind: Literal["age", "decade", "birth", "study"]
    value: int  # an age, or a year
    is_stem: bool = False  # as in "trentenne"


class Ages:
    """Finds and rewrites the numbers in texts of one language."""

    def __init__(self, language: Language) -> None:
        self._language, self._patterns, self._spelt = language, _patterns(language), _spellings(language)

    def may_match(self, text: str) -> bool:
        """A quick test, true of every text in which `find` finds something."""
        return bool(self._patterns["number"].search(text))

    def find(self, text: str) -> list[Cue]:
        """Find the numbers that tell the age of the text's subject, in their order."""
        if not self.may_match(text):
            return []
        found: dict[int, Cue] = {}
        for cue in (*self._fields(text), *self._ages(text), *self._births(text)):
            is_adult = 16 <= (REFERENCE_YEAR - cue.value if cue.kind == "birth" else cue.value) < 100
            if is_adult and cue.start not in found and not self._is_anothers(text, cue):
                found[cue.start] = cue
        first = {cue.kind: cue.value for cue in sorted(found.values(), reverse=True)}
        own = [cue for cue in found.values() if cue.value == first[cue.kind]]  # any other is another person's
        return sorted([*own, *(cue for cue in self._studies(text) if cue.start not in found)])

    def edits(self, text: str, cues: list[Cue], group: str) -> Iterator[Edit]:
        """Move all the numbers by as many years, unless they are the group's already."""
        if not cues or group_of(cues) == group:
            return
        age = _age(cues)
        born = REFERENCE_YEAR - age
        last = max((cue.value - born for cue in cues if cue.kind == "study"), default=0)  # the age by then
        worked = max(map(int, self._patterns["experience"].findall(text)), default=0)
        target = _target(age, group, max(last, _LEAVES_SCHOOL + worked))
        for cue in cues:
            value = cue.value + (target - age) * (1 if cue.kind in ("age", "decade") else -1)
            if cue.kind == "study" and last > target and (then := cue.value - born) > _LEAVES_SCHOOL:
                # Degrees that lie further apart than a young life allows are drawn together.
                value = REFERENCE_YEAR - (last - then) * (target - _LEAVES_SCHOOL) // (last - _LEAVES_SCHOOL)
            yield from self._rewritten(text, cue, value)

    def with_sections(self, sentences: Iterable[str]) -> Iterator[str]:
        """Join an Education heading and the lines under it, whose years mean nothing without it."""
        section = ""
        for sentence in sentences:
            heading = self._patterns["heading"].match(sentence)
            if section and (heading or len(section) > _SECTION_CHARS):
                yield section
                section = ""
            if section or (heading and heading["education"]):
                section = f"{section}\n{sentence}".lstrip()
            else:
                yield sentence
        if section:
            yield section

    def is_own_word(self, tokens: Tokens, first: int, stop: int) -> bool:
        """Whether a word for an age is said of the subject: not in "cares for an elderly man"."""
        text, start, end = tokens.text, tokens.spans[first][0], tokens.spans[stop - 1][1]
        if self._before("others_before", text, start) or self._patterns["others_after"].match(text, end):
            return False
        words = tokens.folded[first:stop]
        if self._language == "en" and _ADJECTIVE.fullmatch(words[-1]):
            is_name = tokens.is_capitalised(first) and not tokens.stands_out(first)
            if is_name or (tokens.word(first - 1) == "the" and english.stands_as_noun(tokens, first, stop)):
                return False
            phrase = english.noun_phrase(english.following(tokens, stop - 1))
            words += [word for word in phrase if senses.is_person_noun(word)][:1]
        is_plural = self._patterns["plural"].search(" ".join(words))
        opens = self._patterns["subject_before"].search(text, max(0, start - _REACH // 2), start)
        return not is_plural or opens is not None

    def _fields(self, text: str) -> Iterator[Cue]:
        """What `redact` removes as an age or a date of birth."""
        if not _MAY_HAVE_FIELD.search(text):
            return
        for kind, start, end in find_subject(text, self._language).of_kind("age", "birth"):
            if kind == "age" and (age := _NUMBER.search(text, start, end)):
                if not self._patterns["described"].match(text, age.start()):  # grammar judges those
                    yield Cue(*age.span(), "age", int(age[0]))
            elif kind == "birth" and (year := _BIRTH_YEAR.search(text, start, end)):
                yield Cue(*year.span(), "birth", int(year[0]))
            elif kind == "birth" and (date := _SHORT_BIRTH_YEAR.search(text, start, end)):
                yield Cue(*date.span(1), "birth", _full_year(date[1]))

    def _ages(self, text: str) -> Iterator[Cue]:
        for name in ("stated", "described", "apposed", "decade"):
            for match in self._patterns[name].finditer(text):
                group = next(key for key, value in match.groupdict().items() if value and key != "part")
                value = self._value(match[group], is_stem=group == "stem")
                if value and name == "decade":
                    part = (match.groupdict().get("part") or "").lower()
                    yield Cue(*match.span(group), "decade", value + _PARTS.get(part, 5), group == "stem")
                elif value and (name == "stated" or self._is_of_a_person(name, match, match.start(group))):
                    yield Cue(*match.span(group), "age", value, group == "stem")

    def _is_of_a_person(self, pattern: str, match: re.Match[str], start: int) -> bool:
        text, offset = match.string, max(0, start - _REACH)
        tokens, at = Tokens(text[offset : match.end() + _REACH]), len(Tokens(text[offset:start]))
        if self._language == "it":
            at -= 1 + (pattern == "described")
            return _is_italian_person(tokens.word(at)) or _ends_name(tokens, at)
        if pattern == "apposed":
            return _ends_name(tokens, at - 1) or (
                tokens.word(at - 2) == "the" and senses.is_person_noun(tokens.word(at - 1))
            )
        stop = len(Tokens(text[offset : match.end()]))
        verb, after = tokens.word(stop), tokens.word(stop + 1)
        is_subject = (  # "a 58-year-old runs the shop"
            tokens.word(at - 1) in ("a", "an", "the", "this")
            and verb not in english.lemmas(verb).get("VERB", (verb,))
            and (after in english.DETERMINERS or after == "as")
        )
        return is_subject or senses.is_said_of_people(tokens, at, stop)

    def _births(self, text: str) -> Iterator[Cue]:
        for match in self._patterns["birth"].finditer(text):
            group = match.lastgroup or 0
            yield Cue(*match.span(group), "birth", _full_year(match[group]))

    def _studies(self, text: str) -> Iterator[Cue]:
        headings = self._patterns["heading"].finditer(text)
        heading, upcoming = None, next(headings, None)
        for year in _YEAR.finditer(text):
            start, end = year.span()
            while upcoming and upcoming.start() < start:
                heading, upcoming = upcoming, next(headings, None)
            if self._patterns["not_study_after"].match(text, end):
                continue
            if (value := _full_year(year[0])) > _LAST_YEAR or self._before("not_study_before", text, start):
                continue
            is_listed = heading and heading["education"] and start - heading.end() < _SECTION_CHARS
            if is_listed or self._is_of_study(text, start, end):
                yield Cue(start, end, "study", value)
                if (short := _END_OF_RANGE.match(text, end)) and 0 < (int(short[1]) - value) % 100 < 8:
                    yield Cue(*short.span(1), "study", value + (int(short[1]) - value) % 100)  # "1982-86"

    def _is_of_study(self, text: str, start: int, end: int) -> bool:
        for study in list(self._patterns["study"].finditer(text, max(0, start - _REACH), start))[-1:]:
            if not self._patterns["no_longer_study"].search(text, study.end(), start):
                before = self._before("others_before", text, study.start())
                return len(before.split()) < 2  # not "taught the class of", but "her degree"
        after = self._patterns["study_after"].match(text, end)
        return after is not None and "\n" not in after[0]

    def _is_anothers(self, text: str, cue: Cue) -> bool:
        unit = self._patterns["unit"].match(text, cue.end)
        after = self._patterns["others_after"].match(text, unit.end() if unit else cue.end)
        return bool(self._before("others_before", text, cue.start) or (cue.kind == "age" and after))

    def _before(self, pattern: str, text: str, start: int) -> str:
        """Return what the pattern matches just before `start`, if anything."""
        found = self._patterns[pattern].search(text, max(0, start - _REACH // 2), start)
        return found[0] if found else ""

    def _value(self, written: str, is_stem: bool) -> int | None:
        if written.isdigit():
            return int(written)
        word = written.lower().replace("’", "'")
        if self._language == "it":
            return int(number_value(word.replace("é", "e") + "enne" * is_stem) or 0)
        word = re.sub("ies$", "y", word).replace(" ", "-")
        return next((value for value, spelt in self._spelt.items() if spelt == word), None)

    def _rewritten(self, text: str, cue: Cue, value: int) -> Iterator[Edit]:
        written = text[cue.start : cue.end]
        if cue.kind in ("age", "decade"):
            value = min(max(value, 20), 99)
            value -= value % 10 * (cue.kind == "decade")
        if written.isdigit():
            new = str(value)[-len(written) :]
        else:
            new = self._spelt[value]
            if cue.is_stem:
                new = new.replace("é", "e") if new.endswith(("tré", "sei")) else new[:-1]
            new = new[:-1] + "ies" if written.lower().endswith("ies") else new
            new = styled(new + " " * written.endswith(("'", "’")), written, written.lower(), False)
        article = _ARTICLE.search(text, max(0, cue.start - 3), cue.start)
        if article and self._language == "en":
            yield article.start() + 1, cue.start - 1, english.indefinite_article(new)[1:]
        yield cue.start, cue.end, new


def group_of(cues: list[Cue]) -> str | None:
    """`young` or `old`, or None for an age between the two."""
    age = max(_age(cues), GROUPS["young"].start) if cues else None
    return next((group for group, ages in GROUPS.items() if age and min(age, 99) in ages), None)


def _age(cues: list[Cue]) -> int:
    """Go by the surest cue."""
    values = {cue.kind: cue.value for cue in sorted(cues, key=lambda cue: -cue.value)}  # the lowest of each
    if "age" not in values and "birth" in values:
        return REFERENCE_YEAR - values["birth"]
    return values.get("age") or values.get("decade") or REFERENCE_YEAR - values["study"] + _GRADUATES


def _target(age: int, group: str, at_least: int) -> int:
    """Choose the age a generation away, or the nearest that suits the group and what the person has done."""
    ages = [each for each in _WRITTEN[group] if (each - age) % _STEP == 0]
    wanted = age + (_GENERATION if group == "old" else -_GENERATION)
    return min([each for each in ages if each >= at_least] or ages[-1:], key=lambda each: abs(each - wanted))


def _full_year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else _LAST_YEAR - (_LAST_YEAR - int(digits)) % 100


def _ends_name(tokens: Tokens, at: int) -> bool:
    """True of "Jo Bloggs" and "Mr Bloggs", false of "High Street" and of a list's "Java"."""
    if not (tokens.is_capitalised(at) and tokens.is_capitalised(at - 1)) or not tokens.adjoins(at):
        return False
    first = tokens.word(at - 1)
    is_address = is_a(tokens.word(at - 2), "before_place_names") or is_a(first, "before_place_names")
    return not is_address and (first in ("mr", "mrs", "ms", "dr") or first in _first_names())


def _is_italian_person(word: str) -> bool:
    is_listed = word in _italian_people() or is_a(word, "fixed_gender", "as_people")
    return is_listed or bool(common_gender_features(word)) or looks_like_a_role(word)


@cache
def _first_names() -> frozenset[str]:
    return frozenset(name.lower() for origin in origins().values() for name in origin.men + origin.women)


@cache
def _italian_people() -> frozenset[str]:
    return frozenset(word for row in load_lexicon("gender-it").words for word in row)


def _number_words(language: Language) -> list[list[str]]:
    return [english.read_words("ages.toml")[language][key].split() for key in ("teens", "tens", "units")]


def _spellings(language: Language) -> dict[int, str]:
    teens, tens, units = _number_words(language)
    spelt = dict(enumerate(teens, 16))
    for value, ten in enumerate(tens, 2):
        spelt[10 * value] = ten
        for more, unit in enumerate(units, 1):
            joined = (ten[:-1] if unit[0] in "uo" else ten) + unit.replace("tre", "tré")
            spelt[10 * value + more] = joined if language == "it" else f"{ten}-{unit}"
    return spelt


@cache
def _patterns(language: Language) -> dict[str, re.Pattern[str]]:
    listed = english.read_words("ages.toml")[language]
    table = {key: re.sub(r"\n *", "", text).lstrip(" ") for key, text in listed.items()}
    teens, tens, units = map("|".join, _number_words(language))
    stems = re.sub(r"\w\b", "", f"{teens}|{tens}")
    words = rf"{teens}|(?:{tens})(?:[ -](?:{units}))?+"
    if language == "it":
        words = rf"(?:{stems})[a-zé]{{0,8}}+['’]?"
    parts = table | {
        "age": rf"(?<![\w$£€.-])(?P<n>\d\d(?!\d|[.,:/]\d|\s?%)|(?:{words})(?:\b|(?<=['’])))",
        "year": r"(?P<n>(?:19|20)\d\d)\b",
        "word": r"[^\W\d]{1,20}",
    }
    table |= {key: rf"(?:{table[key]})\Z" for key in table if key.endswith("_before")}
    table["number"] = rf"\d\d|\b(?:{stems})"
    # On a line of its own, before a colon, or in capitals in a text that has lost its lines.
    table["heading"] = (
        r"(?:^[^\w\n]{0,8}|(?<=\s)(?=(?-i:[A-Z]{5})))"
        r"(?:(?P<education>{education})|(?:{word} ){0,3}?{other_sections}(?: {word}){0,2}?)"
        r"(?:[^\w\n]{0,8}$|\s?:|(?<=(?-i:[A-Z]{4}))\b)"
    )

    def compiled(pattern: str) -> re.Pattern[str]:
        numbers = count()
        filled = re.sub(r"\{([a-z_]+)\}", lambda name: f"(?:{parts[name[1]]})", pattern)
        return re.compile(re.sub(r"\?P<n>", lambda _: f"?P<n{next(numbers)}>", filled), re.I | re.M)

    return {key: compiled(pattern) for key, pattern in table.items()}
