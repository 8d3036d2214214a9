"""Finds the name of a document's subject where it is first given.

A label or an introduction settles it. Otherwise each run of capitalised words in the head is scored by its
place, by what stands beside it, by the e-mail address, and by how unlike ordinary words its words are.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from unslant.debias.people import english
from unslant.debias.people.identity import words
from unslant.debias.people.identity.details import COLON, CONTACTS, HEAD_CHARS, line_around, opens_field
from unslant.debias.people.identity.words import (
    CREDENTIALS,
    LETTER,
    NAME_WORD,
    NO_NAME,
    ORGANISATIONS,
    PARTICLES,
    SUFFIXES,
    TITLE,
    VOCABULARY,
    Span,
    WordIndex,
    either,
    keys,
    label,
)
from unslant.debias.people.tokens import plain
from unslant.italian.lexicon import is_a, lemma

HIDDEN = "\0"  # stands for each character of a detail that is found already
_ENOUGH = 4.0
_MAX_WORDS, _MAX_LINES = 8, 30
_OPENERS, _ALIASES = words.classes("organisation_openers aliases")

_SPACED = re.compile(rf"(?<!\S){LETTER}(?: [-'’]? ?{LETTER}(?![\w.'’])){{2,40}}(?<!\w\w)")
_WORD = re.compile(
    rf"(?:{LETTER}\.){{2,4}}(?!\w)|(?:Ph|Ed|Psy|Pharm|[BM])\.(?:D|Sc|Com|Eng|Tech|Ed)\b\.?|{NAME_WORD.pattern}(?![\d+#@])"
)
_TITLES = re.compile(rf"(?<![\w.])(?:{TITLE}[ \xa0]{{0,2}}){{1,3}}")
_TITLES_BEFORE = re.compile(_TITLES.pattern + r"\Z")
_WITHIN_NAME = re.compile(r"""['’]?[ \xa0]?["“”‘’'(]?|["”’')][ \xa0]""")
_LABEL = re.compile(
    rf"(?:(?P<reversed>{label('name_reversed')})|(?P<name>{label('name')})|(?P<first>{label('first')})"
    rf"|(?P<last>{label('last')}))(?!\w)(?:(?P<colon>{COLON})|[*_]*[ \t\xa0]{{0,40}})(?:\r?\n[ \t]{{0,40}}){{0,2}}[*_]*",
    re.I,
)
_LABEL_WORDS = keys(
    [
        "name",
        "full",
        "legal",
        "preferred",
        "candidate",
        "applicant",
        "employee",
        "student",
        "candidato",
        "candidata",
        "nominativo",
        "nome",
        "cognome",
        "first",
        "given",
        "middle",
        "other",
        "forename",
        "forenames",
        "nickname",
        "last",
        "family",
        "maiden",
        "surname",
        "signed",
        "signature",
        "firma",
        "prepared",
        "submitted",
    ]
)
_INTRODUCTION = re.compile(
    r"(?:(?P<sure>my name is|my name['’]s|mi chiamo|il mio nome è|sottoscritt[oa](?:/[ao])?,?|undersigned,?"
    r"|(?:curriculum(?: vitae| professionale)?|cv|r[eé]sum[eé]|biography|biografia|candidatura) (?:of|for|di))"
    r"|I am|I['’]m|I,|this is|meet|call me|sono|about)[ \xa0]+"
    r"|(?P<closing>sincerely(?: yours)?|faithfully|regards|yours truly|best wishes|best|thanks|thank you|cheers"
    r"|respectfully|saluti|cordialmente|in fede|grazie)(?:[,.]?[ \t]*(?:\r?\n[ \t]*){1,4}|, )",
    re.I,
)
_INTRODUCTION_WORDS = keys(
    [
        "my",
        "mi",
        "il",
        "sottoscritto",
        "sottoscritta",
        "undersigned",
        "curriculum",
        "cv",
        "resume",
        "résumé",
        "biography",
        "biografia",
        "candidatura",
        "i",
        "this",
        "meet",
        "call",
        "sono",
        "about",
        "sincerely",
        "faithfully",
        "regards",
        "yours",
        "best",
        "thanks",
        "thank",
        "cheers",
        "respectfully",
        "saluti",
        "cordialmente",
        "in",
        "grazie",
    ]
)
_TITLE_WORDS, _THIRD_PERSON = keys(words.TITLES), keys(["he", "she", "his", "her"])
_ALIAS = re.compile(
    rf""",? ?[("“]?(?:{either(_ALIASES)}|a\.k\.a\.|known as|goes by):? ["“]?| ?[(/"“] ?""", re.I
)
_YEARS = re.compile(r"(?:19|20)\d\d\s*(?:[-–—]|to\b)|[-–—]\s*(?:19|20)\d\d\s*[-–—)]")


class Word(NamedTuple):
    text: str  # without the spaces of "M A R T A"
    start: int
    end: int

    @property
    def is_initial(self) -> bool:
        return (len(self.text) == 1 and self.text.isascii()) or "." in self.text

    @property
    def is_capitalised(self) -> bool:
        return not self.text.islower()  # as are "d'Amico", "al-Harthi" and scripts without case


@dataclass
class Name:
    """The places where a name is given outright, and the part that each of its words plays."""

    places: list[list[Word]] = field(default_factory=list)
    labels: list[Span] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)  # by plain spelling: first, middle or last

    def add(self, run: list[Word], order: str, text: str) -> None:
        self.places.append(run)
        for word, role in zip(run, _roles(run, order, text), strict=True):
            role = "middle" if order == "first" and "first" in self.roles.values() else role
            self.roles.setdefault(plain(word.text), role)


def titles_before(text: str, at: int) -> int:
    """Where the titles before a name start; `at` if it has none."""
    match = _TITLES_BEFORE.search(text, max(0, at - 40), at)
    return match.start() if match else at


def find_name(
    text: str, index: WordIndex, details: Sequence[Span], handles: Sequence[str], language: str
) -> Name:
    """Find the subject's name. It has no places if the document gives none.

    Args:
        text: The document, with `HIDDEN` in place of its details.
        index: Its words.
        details: Where they were.
        handles: The plain letters of its e-mail addresses and links.
        language: "en" or "it".
    """
    finder = _Finder(text, handles, language)
    name = finder.labelled(index)
    if not name.places or len(name.roles) == 1:
        candidates = [*finder.in_lines(0, HEAD_CHARS, is_head=True), *finder.introduced(index)]
        for span in [each for each in details if each.kind in CONTACTS and each.start > 200][:4]:
            candidates += finder.in_lines(
                line_around(text, max(0, span.start - 150))[0], span.end + 150, is_head=False
            )
        candidates = [each for each in candidates if each[0] >= _ENOUGH] or list(finder.titled(index))
        if name.places:  # "Nome: Ilaria" may be all that a label tells
            candidates = [
                each for each in candidates if name.roles.keys() & {plain(word.text) for word in each[1]}
            ]
        if candidates:
            name.add(max(candidates, key=lambda each: each[0])[1], "name", text)
    for run in name.places[:1]:
        if alias := finder.alias(run):
            name.labels.append(
                Span("label", run[-1].end, alias[0].start - (text[alias[0].start - 1] in '("“'))
            )
            name.places.append(alias)
            name.roles = {plain(word.text): "middle" for word in alias} | name.roles
    return name


Candidate = tuple[float, list[Word]]


class _Finder:
    def __init__(self, text: str, handles: Sequence[str], language: str) -> None:
        self._text, self._handles, self._language = text, handles, language

    def labelled(self, index: WordIndex) -> Name:
        """Read "Name: …", or the fields of a first name and a surname."""
        text, name, done, seen = self._text, Name(), 0, set()
        for at in index.starts(_LABEL_WORDS):
            if at < done or not (match := _LABEL.match(text, at)):
                continue
            order = next(each for each in ("reversed", "name", "first", "last") if match[each])
            done = match.end()
            follows = bool(name.places) and at - name.places[-1][-1].end < 4
            before = text[max(0, at - 30) : at].lower().split()[-1:]
            is_run_on = (
                match["colon"]
                and at < 300
                and (
                    HIDDEN in "".join(before)
                    or not (words.DOCUMENTS | words.CONTACT_HEADINGS | {"personali"}).isdisjoint(before)
                )
            )
            if not (opens_field(text, at) or follows or is_run_on) or match[order].lower() in seen:
                continue
            if re.search(r"refere|referenz|emergency", text[max(0, at - 200) : at], re.I) and at > 300:
                continue
            run = self._run(done, any_case=bool(match["colon"]), is_sure=True)
            is_plain = (
                match["colon"] and match[order].lower() not in ("candidate", "applicant") and at < HEAD_CHARS
            )
            if (
                run
                and self._weigh(run) >= (-3 if is_plain else 0.5)
                and not self._is_thing(run, is_sure=True)
            ):
                if (
                    name.places
                    and order == "name"
                    and name.roles.keys().isdisjoint(plain(word.text) for word in run)
                ):
                    if len(name.roles) > 1:
                        continue
                    order = "first"
                is_whole = (
                    order == "first"
                    and len(run) > 1
                    and not re.search(
                        "cognome|surname|last name|family name", text[max(0, at - 200) : at + 200], re.I
                    )
                )
                name.add(run, "name" if is_whole else order, text)
                name.labels.append(Span("label", at, titles_before(text, run[0].start)))
                seen.add(match[0].split(":")[0].strip().lower())
        return name

    def introduced(self, index: WordIndex) -> Iterator[Candidate]:
        """Read "My name is …", "Curriculum vitae di …" and the signature of a letter."""
        for at in index.starts(_INTRODUCTION_WORDS):
            match = _INTRODUCTION.match(self._text, at)
            if not match or (at > HEAD_CHARS and not (match["sure"] or match["closing"])):
                continue
            is_sure = bool(match["sure"])
            run = self._run(
                match.end(), any_case=is_sure and self._text[at : at + 40].islower(), is_sure=is_sure
            )
            if not run or self._is_thing(run):
                continue
            if match["closing"]:
                after = self._text[run[-1].end : run[-1].end + 2]
                bonus = (
                    3
                    if not re.match(r" \w", after)
                    and (
                        match[0][0].isupper()
                        or match["closing"].lower() in ("regards", "saluti", "sincerely", "faithfully")
                    )
                    else -9
                )
            elif is_sure:
                bonus = 6 if re.match("m[yi] |il", match[0], re.I) else 3.5
            else:  # "I am Italian", "about Python"
                is_named = words.is_given_name(run[0].text) or (len(run) > 1 and match[0][0] in "IsS")
                bonus = 2.5 if is_named and (match[0][0] in "Is" or match[0][0].isupper()) else 0
                if len(run) == 1 and re.search("(?:ian|ish|ese|can)$", run[0].text):
                    bonus -= 2
            yield self._score(run) + bonus, run

    def titled(self, index: WordIndex) -> Iterator[Candidate]:
        """In a biography, the subject may come up late: "She practises in Pune. Book with Dr. Rao."."""
        text = self._text
        if text.count("\n", 0, HEAD_CHARS) > 6:
            return
        is_biography = bool(index.starts(_THIRD_PERSON))
        for at in index.starts(_TITLE_WORDS):
            if (
                at < HEAD_CHARS
                and text[at].isupper()
                and not text[at : at + 2].isupper()
                and _TITLES.match(text, at)
            ):
                run = self._run(at, is_sure=True)
                if run and self._weigh(run) > -1.5 and not self._is_thing(run):
                    opens = not text[:at].strip() or text[max(0, at - 2) : at] in (". ", ".\n", "\n\n")
                    if opens or (is_biography and text[max(0, at - 3) : at] != "at "):
                        yield 2 * opens - at / HEAD_CHARS, run

    def alias(self, run: list[Word]) -> list[Word]:
        """Read "née Orlowe", "detto Beppe" or "(王伟)" after a name."""
        match = _ALIAS.match(self._text, run[-1].end)
        other = self._run(match.end()) if match else []
        if not match or not other or self._is_thing(other):
            return []
        is_closed = self._text[other[-1].end : other[-1].end + 1] in ')"”\n'
        is_called = (
            words.is_given_name(other[0].text) or not plain(other[0].text).isascii() or match[0][-1] in '"“'
        )
        return (
            other
            if re.search(r"\w", match[0]) or (is_closed and is_called and self._weigh(other) > 0)
            else []
        )

    def in_lines(self, low: int, high: int, is_head: bool) -> Iterator[Candidate]:
        """Score the runs of words in some lines by their layout."""
        text = self._text
        lines = [each.span() for each in re.compile(r"[^\n\r]*[\w\0][^\n\r]*").finditer(text, low, high)][
            :_MAX_LINES
        ]
        standing, content = 3.0 if is_head else -3.0, 0
        for at, (start, end) in enumerate(lines):
            line = self._words(start, min(end, start + 250))
            lowered = {word.text.lower() for word in line}
            is_heading = len(line) < 5 and HIDDEN not in text[start:end]
            beside = text[lines[max(0, at - 1)][0] : lines[min(len(lines) - 1, at + 1)][1]]
            is_sidebar = is_head and "Top Skills" in text[:start]
            bonus = standing + (
                2 * (HIDDEN in beside)
                if standing < 3 or HIDDEN in text[start:end]
                else 0.5 * (HIDDEN in beside)
            )
            if standing < 3 and _YEARS.search(text, start, lines[min(len(lines) - 1, at + 1)][1]):
                bonus -= 4
            if standing > -3 or self._handles or HIDDEN in beside or is_sidebar or content < 6:
                for score, run in self._in_line(line, start, end, is_first=standing == 3):
                    if len(run) == 1 and len(line) < 3:
                        run = self._stacked(run, lines[at + 1 : at + 3])
                        score += self._score(run) - self._score(run[:1]) - 0.5 * (len(run) > 1)
                    if (
                        standing < 3
                        and not words.is_given_name(run[0].text)
                        and not words.is_given_name(run[-1].text)
                    ):
                        score -= 1
                    yield score + bonus - at / 100, run
            if is_heading and lowered & words.HISTORY:
                standing = -7
            elif (
                is_heading
                and lowered & words.SECTIONS
                and "about" not in lowered
                and not lowered & words.DOCUMENTS
            ):
                standing = min(
                    standing,
                    2.9
                    if not content and lowered & {"profile", "profilo", "summary"}
                    else -1
                    if is_sidebar
                    else -3,
                )
            elif (
                not (
                    lowered & words.DOCUMENTS or lowered <= words.CONTACT_HEADINGS | {"personal", "personali"}
                )
                and is_head
            ):
                content += 1
                standing = min(
                    standing,
                    1 if content < 3 and end - start < 120 else -1 if is_sidebar or content < 5 else -3,
                )

    def _in_line(self, line: list[Word], start: int, end: int, is_first: bool) -> Iterator[Candidate]:
        text, done = self._text, start
        any_case = bool(line) and line[0].text.islower() and (is_first or bool(self._handles))
        for at, word in enumerate(line[:14]):
            if word.start < done or not (any_case or word.is_capitalised or word.text in PARTICLES):
                continue
            before = line[at - 1].text.lower() if at else ""
            gap = text[line[at - 1].end : word.start] if at else ""
            is_run_on = bool(at) and gap in (" ", "\xa0")
            if is_run_on and (
                not word.is_capitalised or not line[at - 1].is_capitalised or self._weight(word) < 0
            ):
                continue
            if not (run := self._run(word.start, any_case, end=end)):
                continue
            done = run[-1].end
            if self._is_thing(run) or (run[0].text.islower() and not self._is_lower_case_name(run)):
                continue
            score, is_titled = self._score(run), titles_before(text, run[0].start) < run[0].start
            if is_run_on and before not in words.DOCUMENTS | words.CONTACT_HEADINGS | {"personali"}:
                score -= 3
            elif at and not is_run_on and before not in words.DOCUMENTS:
                score -= 6 if re.search("[@&]|^\\.", gap) else 3 if ":" in gap else 1.5
            yield (
                score + 3 * is_titled + self._by_what_follows(run, end, is_first, is_titled) - 1.5 * any_case,
                run,
            )

    def _is_lower_case_name(self, run: list[Word]) -> bool:
        weights = [self._weight(word) for word in run]
        is_plain = min(weights) > 0 and max(weights) >= 2 and 1 < len(run) < 5
        return is_plain or all(map(self._in_handles, run))

    def _by_what_follows(self, run: list[Word], end: int, is_first: bool, is_titled: bool) -> float:
        rest = self._text[run[-1].end : end].rstrip()
        following = self._words(run[-1].end, min(end, run[-1].end + 60))[:2]
        if not following:
            return 0.5
        gap, word = self._text[run[-1].end : following[0].start], following[0].text
        if plain(word) in CREDENTIALS and not word.islower() and gap.strip() in (",", ""):
            return 2
        if gap == " " or rest.startswith(("'s ", "’s ")):
            if word.islower() and is_verb(word, self._language):
                return 1.5 if len(run) > 1 or words.is_given_name(run[0].text) else 0.5
            if rest[0] != " ":
                return 0.5 if word == "s" and following[-1].text.lower() in words.DOCUMENTS else -1
            if word.lower() in words.DOCUMENTS:
                return 1
            return -0.5 if (len(run) > 1 and not word.islower()) or is_titled else -2.5
        if gap.strip() == "," and not is_first and word[0].isupper() and self._weight(following[0]) > NO_NAME:
            return -4  # "Luisa Spagnoli, Perugia"
        return -2 if gap.strip() == "&" or (gap.strip() == ":" and len(run) == 1) else 0

    def _stacked(self, run: list[Word], lines: list[tuple[int, int]]) -> list[Word]:
        """Join a name that has a line for each word."""
        for start, end in lines:
            line = self._words(start, min(end, start + 80))
            more = self._run(line[0].start, run[0].text.islower(), end=end) if line else []
            is_like = bool(more) and more[-1].text.isupper() >= run[0].text.isupper()
            if (
                not is_like
                or len(more) < len(line)
                or len([w for w in more if w.text.lower() not in PARTICLES]) > 1
            ):
                break
            if self._weigh(more) < (-1 if len(run) == 1 else 3) or (
                len(run) > 1 and words.is_place(more[-1].text)
            ):
                break
            run = run + more
        return run

    def _words(self, start: int, end: int) -> list[Word]:
        found, text = [], self._text
        for match in _SPACED.finditer(text, start, end):
            found += [Word(each[0], *each.span()) for each in _WORD.finditer(text, start, match.start())]
            found.append(Word(match[0].replace(" ", ""), *match.span()))
            start = match.end()
        return found + [Word(each[0], *each.span()) for each in _WORD.finditer(text, start, end)]

    def _run(
        self, start: int, any_case: bool = False, is_sure: bool = False, end: int | None = None
    ) -> list[Word]:
        """Read the words of a name from `start`, past any titles."""
        text = self._text
        end = min(end or line_around(text, start)[1], start + 120)
        if (titles := _TITLES.match(text, start, end)) and titles.end() < end:
            start = titles.end()
        line = self._words(start, end)
        run: list[Word] = []
        if not line or line[0].start != start:
            return run
        for at, word in enumerate(line[:_MAX_WORDS]):
            lowered = word.text.lower()
            if run and not self._continues(run, line[at:], is_sure):
                break
            is_letters = plain(lowered) in CREDENTIALS and (
                "." in lowered
                or (word.text.isupper() and not (run and run[-1].text.isupper()))
                or not words.is_surname(lowered)
            )
            if (
                (len(run) > 1 or not word.is_initial)
                and is_letters
                and not (not run and words.is_given_name(lowered))
            ):
                break
            if not (word.is_capitalised or any_case or lowered in PARTICLES) or (
                run and _LABEL.match(text, word.start)
            ):
                break
            if self._weight(word) == NO_NAME or (
                run
                and re.match(r" ?:", text[word.end : word.end + 2])
                and len(run) > 1
                and self._weight(word) < 0
            ):
                break
            run.append(word)
        return self._trimmed(run, line[len(run) :], is_sure)

    def _continues(self, run: list[Word], rest: list[Word], is_sure: bool) -> bool:
        last, word = run[-1], rest[0]
        gap = self._text[last.end : word.start]
        if gap.startswith(".") and (last.is_initial or last.text.lower() in ("st", "md", "mohd", "ma")):
            gap = gap[1:]
        if gap.strip() == ",":  # "Orlowe, Margaret", but not a list
            if word.text.lower() in SUFFIXES:
                return True
            is_surname = len([each for each in run if each.text.lower() not in PARTICLES]) == 1 or (
                len(run) == 2 and not words.is_given_name(run[0].text) and words.is_given_name(word.text)
            )
            tail = self._text[run[0].start : rest[-1].end].split(",")[2:]
            is_list = (
                bool(tail)
                and (after := _WORD.search(tail[0])) is not None
                and plain(after[0]) not in CREDENTIALS | SUFFIXES
                and self._weight(Word(after[0], 0, 0)) > NO_NAME
                and after[0][0].isupper()
            )
            is_town = words.is_place(word.text) and not words.is_given_name(word.text)
            return (
                is_surname
                and not is_list
                and not is_town
                and self._weight(word) > -1
                and not _TITLES.match(self._text, run[0].start - 4 if run[0].start > 3 else len(self._text))
            )
        if gap.isspace() and len(gap) > 1:
            return (
                len(run) == 1
                or last.is_initial
                or word.end - word.start > len(word.text)
                or (len(gap) == 2 and self._weight(word) >= 2)
            )
        return bool(_WITHIN_NAME.fullmatch(gap)) and (
            gap[-1:] != "(" or bool(re.compile(rf"\) {LETTER}").match(self._text, word.end))
        )

    def _trimmed(self, run: list[Word], rest: list[Word], is_sure: bool) -> list[Word]:
        """Give back the words that belong to what follows, as "Night" in "Ada Orme Night Porter"."""
        runs_on = (
            bool(run and rest) and self._text[run[-1].end : rest[0].start] == " " and rest[0].is_capitalised
        )
        while run:
            last = run[-1]
            full = [word for word in run if not word.is_initial and word.text.lower() not in PARTICLES]
            is_loose = (
                last.text.islower()
                and last.text in PARTICLES
                and not (len(run) == 2 and run[0].text.islower())
            )
            is_other = len(full) > 2 and (
                self._weight(last) < (1 if runs_on else -1.5)
                or (runs_on and last.text.lower() in words.TOOLS)
                or self._weight(full[2]) < -2
            )
            is_recased = (
                len(full) > 2
                and full[0].text.isupper() == full[1].text.isupper() != last.text.isupper()
                and self._weight(last) < 1
            )
            is_word = runs_on and last.text in ("I", "A")
            if not (is_loose or is_word or ((is_other or is_recased) and not self._in_handles(last))):
                break
            run, runs_on = run[:-1], True
        if len(run) == 4 and runs_on is False and self._weight(run[2]) < 0 and self._weight(run[3]) < 1:
            run = run[:2]
        return run if any(not word.is_initial for word in run) else []

    def _is_thing(self, run: list[Word], is_sure: bool = False) -> bool:
        """Whether the words name a firm, a school or a place."""
        text, lowered = self._text, [word.text.lower() for word in run]
        if all(self._in_handles(word) for word in run) and len(run) > 1:
            return False
        if not is_sure and tuple(map(plain, lowered)) in words.eponyms():
            return True
        if len(run) > 2 and lowered[-1] in ORGANISATIONS and not words.is_surname(lowered[-1]):
            return True
        after = re.compile(r"(?:['’]s)?((?:,? (?:& )?[A-Z][\w.]*){1,4})").match(text, run[-1].end)
        following = [plain(word) for word in after[1].split(",")[0].split()] if after else []
        following += (
            [plain(after[1].split(",")[1])] if after and re.match(r", (?:Inc|LL[CP]|Ltd)\b", after[1]) else []
        )
        is_role = any(words.is_role(word) for word in following)
        if (
            not is_sure
            and any(word in ORGANISATIONS for word in following)
            and (not is_role or "fellow" in following)
        ):
            return True
        before = re.search(rf"({LETTER}+)\.? \Z", text[max(0, run[0].start - 20) : run[0].start])
        opens = lowered[0] in _OPENERS and not words.is_given_name(lowered[0]) and not is_sure
        is_town = (
            len(run) < 3
            and words.is_place(lowered[-1])
            and not (words.is_given_name(lowered[0]) and len(run) > 1)
            and not words.is_given_name(lowered[-1])
            and not words.is_surname(lowered[-1])
        )
        return opens or (is_town and not is_sure) or bool(before and before[1].lower() in _OPENERS)

    def _weight(self, word: Word) -> float:
        lowered = word.text.lower()
        if word.is_initial or lowered in SUFFIXES - {"junior"}:
            return 0.5
        if lowered in PARTICLES:
            return (
                1.0
                if word.is_capitalised and (words.is_surname(lowered) or words.is_given_name(lowered))
                else 0.25
            )
        if word.end - word.start > len(lowered) and any(
            len(each) > 4 and each in lowered for each in VOCABULARY
        ):
            return NO_NAME  # "W O R K H I S T O R Y"
        return words.weight(lowered, self._language)

    def _weigh(self, run: list[Word]) -> float:
        return sum(map(self._weight, run))

    def _in_handles(self, word: Word) -> bool:
        letters = plain(word.text)
        return len(letters) > 1 and any(
            letters in handle if len(letters) > 3 else re.search(rf"\b\w?{letters}|{letters}\w?\b", handle)
            for handle in self._handles
        )

    def _score(self, run: list[Word]) -> float:
        """Weigh the words, their number, and their echo in an e-mail address or a link."""
        weights = [self._weight(word) for word in run]
        echoes = [word for word in run if self._in_handles(word)]
        score = min(
            sum(
                max(weight, 0) if word in echoes and len(echoes) > 1 else weight
                for word, weight in zip(run, weights, strict=True)
            ),
            5.0,
        )
        score += min(len(echoes), 2) * (2.5 if max(weights) > 0 or len(echoes) > 1 else 1)
        if len(run) > 1:
            return score + 0.5 * (words.is_given_name(run[0].text) and weights[0] > 0)
        is_spaced = run[0].end - run[0].start > 2 * 6
        is_whole = is_spaced or (not run[0].text[0].lower().isascii() and not plain(run[0].text).isascii())
        return score - (0 if is_whole else 1.5 if words.is_given_name(run[0].text) else 2.5)


def is_verb(word: str, language: str) -> bool:
    """Whether a word in lower case may be the verb of a person who is named before it."""
    if language == "it":
        return word in ("è", "e'", "ha", "si", "era") or (
            lemma(word) != word
            and lemma(word).endswith(("are", "ere", "ire"))
            and not is_a(word, "prepositions")
        )
    forms = english.lemmas(word).get("VERB", ())
    return (
        word in english.AUXILIARIES
        or word in ("will", "currently", "also")
        or (bool(forms) and word not in forms and not word.endswith("ing"))
    )


def _roles(run: list[Word], order: str, text: str) -> list[str]:
    """Tell first name, middle names and surname apart."""
    if order in ("first", "last"):
        return [order, *["middle" if order == "first" else "last"] * (len(run) - 1)]
    full = [
        at for at, word in enumerate(run) if not word.is_initial and word.text.lower() not in SUFFIXES
    ] or [0]
    first, last = run[full[0]].text, run[full[-1]].text
    if len(full) == 1:
        is_last = full[0] > 0 or titles_before(text, run[0].start) < run[0].start
        return (
            ["last" if is_last else "first" if at == full[0] else "middle" for at in range(len(run))]
            if not full[0]
            else ["first", *["middle"] * (full[0] - 1), *["last"] * (len(run) - full[0])]
        )
    comma = next((at for at in full[1:] if "," in text[run[at - 1].end : run[at].start]), None)
    is_turned = (
        words.is_given_name(last)
        and not words.is_given_name(first)
        and (words.is_surname(first) or first.lower() in PARTICLES)
        and not words.is_surname(last)
    )
    if (
        comma
        or order == "reversed"
        or is_turned
        or (first.isupper() and not last.isupper() and len(first) > 2)
    ):
        given = comma or full[-1]
        return ["last"] * given + ["first"] + ["middle"] * (len(run) - given - 1)
    surname = next((at for at in full[1:] if run[at].text.lower() in PARTICLES), full[-1])
    return ["last" if at >= surname else "first" if at == full[0] else "middle" for at in range(len(run))]
