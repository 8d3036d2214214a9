"""Finds contact details and personal particulars: all of a subject's identity but the name.

Each pattern is tried only where one of its words stands, and reads a bounded stretch, so time is linear.
"""

import re
from collections.abc import Iterator

from unslant.debias.people.identity.words import (
    HISTORY,
    LETTER,
    MONTHS,
    TITLE,
    Span,
    WordIndex,
    classes,
    either,
    is_place,
    keys,
    label,
)

HEAD_CHARS = 1_500
CONTACTS = ("email", "phone", "link", "address")

_STREETS, _STREET_OPENERS, _DWELLINGS, _SITES = classes("streets street_openers dwellings profile_sites")
_GENDERS, _MARITAL_STATES = classes("genders marital_states")

_BLANK = r"[ \t\xa0]"
_BARS = r"|•·∙●▪■◆♦⋅│\t"
_OPENS = re.compile(rf"(?:^|[\n\r{_BARS};,(]|[ \xa0]{{2}}|\s[-–—/]\s|[.\d]\s)[^\w\n]{{0,6}}\Z")
_CLOSES = rf"(?={_BLANK}*(?:$|[\n\r{_BARS};,)*]|\.(?!\S))|[ \xa0]{{2}}|\s[-–—/]\s)"
COLON = rf"[*_]{{0,2}}(?:{_BLANK}{{0,40}}(?:[:=|\t]-?|[-–—](?=\s))[*_]{{0,2}}){_BLANK}{{0,40}}"
_ANY_GAP = rf"(?:{COLON}|[*_]{{0,2}}{_BLANK}{{0,40}})(?:\r?\n{_BLANK}{{0,40}}){{0,2}}"

_LOCAL_PART = re.compile(r"(?:mailto:)?(?<![\w.+'%-])\w[\w.+'%-]{0,63}\Z")
_DOMAIN = re.compile(r"@[\w-]{1,63}(?:\.[\w-]{1,63}){0,5}\.[A-Za-z]{2,24}\b")
_HANDLE = re.compile(r"(?<![\w@])@(?=\w*[a-z])[A-Za-z_][\w.]{1,30}\w")
_SPELT_OUT = re.compile(
    r"\w[\w.+-]{0,63} ?(?:[\[({](?:at|chiocciola)[\])}]| at (?=[\w-]{1,40} dot )| @ (?=[a-z]+\.[a-z])) ?"
    r"[\w-]{1,40}(?:(?:\.| ?[\[({](?:dot|punto)[\])}] ?| dot )[\w-]{2,40}){1,4}",
    re.I,
)
_PATH = r"[^\s<>\"|()\[\]]{0,300}[^\s<>\"|()\[\].,;:!?*'’]"
_LINK = re.compile(
    rf"(?:https?://|www\.){_PATH}|(?:[a-z]{{2}}\.)?{either(_SITES)}\.(?:com|org|net|me|ee)/{_PATH}|linkedin/{_PATH}",
    re.I,
)
_LINK_WORDS = keys(["http", "https", "www", "it", "uk", *_SITES])
BARE_LINK = re.compile(
    r"(?<![\w@./-])(?:[a-z0-9][\w-]{1,40}\.){1,3}"
    rf"(?:com|org|net|io|dev|me|it|eu|co|uk|info|design|art|xyz|ai|app|site|page|tech|edu)\b(?:/{_PATH})?"
)
_ACCOUNT = re.compile(
    rf"(?:skype(?: id)?|linkedin|github|gitlab|twitter|instagram|telegram|behance|facebook|orcid) ?:{_BLANK}*"
    rf"(?P<link>[\w@/][\w@/.:-]{{2,80}}(?<!\.)){_CLOSES}",
    re.I,
)
_NUMBER = re.compile(
    r"[\d+(](?:\d|[ \xa0.\-–‑/()]{1,3}(?=[\d(+])|\+){6,28}(?<=\d)(?: ?(?:x|ext\.?) ?\d{1,5})?"
)
_SURE_PHONE = re.compile(r"\(?\+\d|(?:1[ .-])?(?:\(\d{3}\)[ -]?|\d{3}[.\-–‑])\d{3}[ .\-–‑]\d{4}\b")
_YEAR = r"(?:19|20)\d\d"
_DATES = re.compile(
    rf"\(?(?:(?:\d\d?[./ -]){{0,2}}{_YEAR}(?:[./-]\d\d?\b){{0,2}}\W*|\d\d?(?:[./]\d\d){{1,2}}\b\W*)+"
)
_TAX_CODE = re.compile(r"\b[A-Z]{3} ?[A-Z]{3} ?\d\d[ABCDEHLMPRST]\d\d ?[A-Z][\dL-V]{3}[A-Z]\b", re.I)
_TAX_CODE_DIGITS = re.compile(r"\d\d[A-Za-z]\d\d ?[A-Za-z]")
_CONTACT_LABEL = re.compile(
    rf"(?:\b{label('contact')}\.?(?: ?\(\w+\))?{_ANY_GAP}|\b{label('short_contact')}[*_]*[:.][*_]*{_BLANK}*"
    r"|\[[^\]\n]{0,60}\](?=\()\()\Z",
    re.I,
)
_PHONE_LABEL = re.compile(
    r"(?:phone|tel|cell|mob|fax|whatsapp|call|contact|recapito)[^\d\n]{0,14}\n?\Z", re.I
)
_LABEL_AFTER = re.compile(rf" ?\((?:{label('contact', 'short_contact')}|personal|company|other|casa)\)", re.I)

_MONTH = rf"{either(MONTHS)}\b\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|°|º)?"
_DATE = (
    rf"(?:{_YEAR}[./-]\d\d?[./-]\d\d?|\d\d? ?[./ -] ?\d\d? ?[./ -] ?(?:{_YEAR}|\d\d)|\d\d?/{_YEAR}"
    rf"|{_DAY}[ /-]?(?:of )?{_MONTH}(?:,?[ /-]?(?:{_YEAR}|'?\d\d\b))?|{_MONTH}(?: {_DAY}\b)?,? {_YEAR}|{_MONTH} {_DAY}"
    rf"|{_YEAR})(?!\d)"
)
_PROPER = rf"(?-i:[A-ZÀ-Þ])(?:{LETTER}|['’-]){{0,30}}+"
_TOWN = rf"(?!(?:il|on|in)\b){_PROPER}(?: (?:(?:di|del|sul|in|upon) )?(?!(?:il|on|in)\b){_PROPER}(?! ?:)){{0,2}}(?: ?\({_PROPER}\))?"
_BIRTH = rf"{_DATE}(?:,? (?:in|at|a|ad) {_TOWN}(?:, {_TOWN})?)?|{_TOWN}(?:, {_TOWN})?,? (?:(?:il|on|in|nel|-) |l['’])?{_DATE}"
_YEARS = r"(?:1[4-9]|[2-9]\d)"
_SPELT_YEARS = (
    r"(?:twenty|thirty|forty|fifty|sixty|seventy)(?:[- ](?:one|two|three|four|five|six|seven|eight|nine))?"
)
_OLD = rf"(?:{_YEARS}|{_SPELT_YEARS})[ -](?:years?|yrs?\.?)[ -](?:old|of age)\b|{_YEARS} ?(?:y/o|y\.o\.|yo\b)"
_FREE = rf"[^\s{_BARS}:;](?:(?! [-–—] |  |\. |,? {LETTER}+(?: {LETTER}+)? ?:)[^\n\r{_BARS};]){{0,100}}"
_PRONOUN = "(?:she|her|hers|he|him|his|they|them|theirs|ze|zir|xe|xem|lei|lui|loro)"
_NOT_A_SPAN = r"(?! (?:di (?!età)|d['’](?!età)|in |nel|come |presso |fa\b))"


def _field(kind: str, value: str, gap: str = _ANY_GAP) -> str:
    return rf"{label(kind)}(?!\w){gap}(?P<{kind}>{value})"


# Each is tried where one of its words stands. What it matches outside its named group is a label.
_FIELDS = [
    ("gender sex sesso genere", _field("gender", rf"{either(_GENDERS)}(?![\w-])")),
    ("gender sex sesso", _field("gender", _FREE, " ?: *")),
    ("pronouns pronomi preferred my", _field("pronouns", rf"{_PRONOUN}(?: ?[/,] ?{_PRONOUN}){{0,3}}\b")),
    ("date year place birth birthdate birthday birthplace d dob data anno luogo", _field("birth", _BIRTH)),
    ("date place birth birthplace dob data luogo", _field("birth", rf"{_TOWN}(?:, {_TOWN})?{_CLOSES}")),
    (
        "age età eta",
        _field("age", rf"{_YEARS}(?: (?:years?(?: old)?|yrs|anni))?(?![\w+%]| ?[-–] ?\d| (?:to|and) )"),
    ),
    (
        "race ethnicity ethnic caste etnia razza origine",
        _field("race", _FREE, rf"{COLON}\n?(?<![-–—] )(?<!\| )"),
    ),
    ("race ethnicity ethnic etnia", _field("race", rf"{_PROPER}(?: {_PROPER})?{_CLOSES}", r" ?[-–|] ")),
    ("religion religious religione confessione", _field("religion", _FREE, r" ?[*_]*[:\t][*_]*\s*")),
    (
        "religion religione",
        _field("religion", rf"{_PROPER}(?: {_PROPER})?{_CLOSES}|cattolica|musulmana", r" (?:[-–|] )?"),
    ),
    ("marital civil family stato", _field("marital_status", _FREE, COLON)),
    ("marital civil family stato", _field("marital_status", rf"{either(_MARITAL_STATES)}(?:/[ao])?\b")),
    ("father mother husband wife spouse fathers mothers", _field("relative", _FREE, COLON)),
    ("title salutation titolo", _field("title", TITLE + _CLOSES, COLON)),
    ("classe", rf"classe (?P<birth>{_YEAR})\b"),
]
_ADDRESS_FIELD = (
    "address home postal mailing permanent present current residential residence indirizzo residenza domicilio",
    _field(
        "address",
        rf"(?=[^\n]{{0,60}}\d|{_TOWN}(?:, {_TOWN})*{_CLOSES})(?![^\n ]*@){_FREE}",
        rf"(?:{COLON}\n?|\n)",
    ),
)
# These may stand inside a sentence.
_PHRASES = [
    (
        "she he they lei lui",
        rf"(?P<pronouns>(?:she ?/ ?(?:her|they)|he ?/ ?(?:him|his|they)|they ?/ ?(?:them|she|he)"
        rf"|lei ?/ ?(?:lei|she)|lui ?/ ?(?:lui|he))(?: ?/ ?{_PRONOUN})?)\b(?: pronouns)?",
    ),
    ("born", rf"born(?: on| in|{COLON})? ?(?:the )?(?P<birth>{_BIRTH})"),
    ("nato nata", rf"nat[oa](?:/[ao])?(?: ad?| in| il| nel| l['’])?:? ?(?P<birth>{_BIRTH})"),
    ("aged", rf"(?P<age>aged {_YEARS}){_CLOSES}"),
    ("date dob data", rf"(?:date of birth|dob|data di nascita)(?: is| è il|:)? ?(?P<birth>{_DATE})"),
    (
        "gender sex sesso",
        rf"(?:gender|sex|sesso) ?:? (?P<gender>{either(_GENDERS - {'m', 'f', 'other'})})(?![\w-])",
    ),
    (
        "residente domiciliato domiciliata",
        rf"(?:residente|domiciliat[oa]) (?:ad?|in) (?P<address>(?:{_TOWN},? (?:in )?)?"
        rf"{either(_STREET_OPENERS)} [^\d\n]{{2,40}}\d{{1,4}}\b|{_TOWN})",
    ),
]
_AGE = re.compile(
    rf"(?:(?P<own>\b(?:I am|I['’]m|s?he is|s?he['’]s|they are|is|ho|ha)) (?:now )?|\b(?P<article>(?:am|['’]m|is|as|are) an? |^an? ))?"
    rf"\b(?P<age>{_OLD}|{_YEARS} anni(?: d(?:i |['’])età)?\b{_NOT_A_SPAN}|{_YEARS}enne\b)",
    re.I | re.M,
)
_AGE_WORDS = keys(["old", "age", "anni", "enne", "yo", "y"])
_ALONE = re.compile(
    rf"(?P<gender>(?:fe)?male|woman|man|maschio|femmina|donna|uomo)\b(?:, ?(?P<age>{_YEARS}))?{_CLOSES}"
    rf"|(?P<marital_status>{either(_MARITAL_STATES - {'libero', 'libera', 'engaged'})})\b{_CLOSES}",
    re.I,
)
_ALONE_WORDS = keys(_GENDERS | _MARITAL_STATES)

_POSTCODE = r"(?:\d{4,6}(?:-\d{3,4})?|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d|[A-Z]\d\d [A-Z\d]{4})\b"
_UNIT = rf"(?:(?i:{either(_DWELLINGS)})\.? ?(?i:no\.? ?)?#?|#) ?[A-Z]?-?\d[\w/-]{{0,6}}"
_STREET = re.compile(
    rf"(?<![\w/.-])(?:(?:{_UNIT},? ){{0,2}}\d{{1,6}}[A-Za-z]?(?:[/-]\d{{1,5}})?,? "
    rf"(?:(?:(?:{_PROPER}\.?|\d{{1,3}}(?:st|nd|rd|th)) ){{1,4}}(?i:{either(_STREETS)})\b\.?(?: [NS]?[EW]?\b(?<! ))?"
    rf"|(?i:rue|avenue|boulevard|chemin|calle) [^\d\n,|]{{3,40}}\b)"
    rf"|(?:(?=[A-Z])|(?<![a-z] ))(?i:{either(_STREET_OPENERS)})\.? (?:[\w'’.]{{1,20}} ){{0,4}}?[\w'’.]{{2,20}},? (?:n[.°]? ?)?\d{{1,4}}(?:/?[A-Za-z]\b|/\d+)?(?![\w%])"
    rf"|{LETTER}{{0,30}}(?:(?i:stra(?:ß|ss)e|str\.)|weg|gasse|platz|straat|laan|gatan|vej|veien) \d{{1,4}}[a-z]?\b"
    rf"|(?:P\.? ?O\.? )?{_UNIT}(?:,? (?:{_UNIT}|Street \d+))*(?=,| {_PROPER})(?: {_PROPER}\.?){{0,3}})"
)
_LOCALITY = rf"(?:{_POSTCODE} )?(?:St\. )?{_TOWN}(?:,? (?:[-–] )?{_POSTCODE})?|{_POSTCODE}|{_UNIT}"
_ADDRESS_GOES_ON = re.compile(rf"(?:, ?| [-–] (?=\d)| )(?:{_LOCALITY})(?![\w@]|\.\w| ?:)")
_LOCALITY_ALONE = re.compile(
    rf"(?<![\w,] )(?<![\w@.-])(?:{_LOCALITY})(?:, ?(?:{_LOCALITY})){{0,3}}+{_CLOSES}"
)
_STATE_OR_CODE = re.compile(
    r", ?(?:A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKNR]|PA|RI|S[CD]|T[NX]|UT|V[AT]"
    rf"|W[AIVY]|BC|AB|QC|NSW|VIC|QLD)\b|\([A-Z]{{2}}\)|(?!{_YEAR}\b)\b{_POSTCODE}"
)
_HISTORY_HEADING = re.compile(rf"^\W*(?:\w+ ){{0,2}}{either(HISTORY)}\b(?: \w+){{0,3}}\W*$", re.I)
_HISTORY_WORDS = keys(HISTORY)


def _by_word(rules: list[tuple[str, str]]) -> list[tuple[frozenset[bytes], re.Pattern[str]]]:
    return [(keys(words.split()), re.compile(pattern, re.I)) for words, pattern in rules]


_FIELD_RULES, _PHRASE_RULES, _ADDRESS_RULES = map(_by_word, (_FIELDS, _PHRASES, [_ADDRESS_FIELD]))


def line_around(text: str, at: int, reach: int = 200) -> tuple[int, int]:
    """The bounds of the line that holds `at`, within `reach` characters."""
    start, end = max(0, at - reach), min(len(text), at + reach)
    return text.rfind("\n", start, at) + 1 or start, stop if (stop := text.find("\n", at, end)) >= 0 else end


def opens_field(text: str, at: int) -> bool:
    """Whether `at` is the start of a line, a cell or an item of a list."""
    return bool(_OPENS.search(text, max(0, at - 10), at)) or not text[max(0, at - 40) : at].strip()


def head_end(text: str, index: WordIndex) -> int:
    """Where the head ends: at the heading of a work history or the like, at the latest."""
    for at in index.starts(_HISTORY_WORDS):
        if at > HEAD_CHARS:
            break
        start, end = line_around(text, at)
        if (_HISTORY_HEADING.match(text[start:end]) and not text[at].islower()) or text[
            at : at + 5
        ].isupper():
            return at
    return min(len(text), HEAD_CHARS)


def find_details(text: str, index: WordIndex, head: int) -> list[Span]:
    """Find the details and their labels. Spans may overlap; those that come first are surer.

    Args:
        text: The document.
        index: Its words.
        head: Where its head ends. Further on, a street address is more likely an employer's.
    """
    found = [*_emails(text, index), *_links(text, index), *_numbers(text, head)]
    found += [each for span in found for each in _labels(text, span)]
    contact_lines = [line_around(text, span.start) for span in found if span.kind in ("email", "phone")]
    for rules, anywhere in ((_FIELD_RULES, False), (_PHRASE_RULES, True)):
        for words, pattern in rules:
            for at in index.starts(words):
                if (match := pattern.match(text, at)) and (anywhere or _is_field(text, match)):
                    found += _spans(match)
    found += _ages(text, index, head)
    for at in index.starts(_ALONE_WORDS):
        if at < min(head, 300) and (match := _ALONE.match(text, at)) and _is_particular(text, match):
            found += _spans(match)
    for words, pattern in _ADDRESS_RULES:
        for at in index.starts(words):
            if (match := pattern.match(text, at)) and opens_field(text, at):
                is_personal = any(abs(span.start - at) < 200 for span in found[:100])
                found += _spans(match) if at < head or is_personal else ()
    return [*found, *_streets(text, [(0, head), *contact_lines[:20]])]


def _is_field(text: str, match: re.Match[str]) -> bool:
    """A label opens its field, or shows by its capital and colon in a text whose lines were run together."""
    return opens_field(text, match.start()) or (match[0][0].isupper() and ":" in match[0])


def _is_particular(text: str, match: re.Match[str]) -> bool:
    """Tell "Female, 34" in a head from "male, female and mixed teams"."""
    start, end = line_around(text, match.start())
    is_listed = re.match(r",? (?:and |or |e )?(?:fe)?male|, [a-z]+ [a-z]", text[match.end() : end])
    is_short = end - start < 100 and match[0].lower() not in ("man", "donna")
    return opens_field(text, match.start()) and is_short and not is_listed


def _spans(match: re.Match[str]) -> Iterator[Span]:
    done = match.start()
    for kind, value in match.groupdict().items():
        if value:
            start = match.start(kind)
            yield from [Span("label", done, start)] * (start > done)
            yield Span(kind, start, start + len(value.rstrip(" \xa0*_,")))
            done = match.end(kind)
    yield from [Span("label", done, match.end())] * (match.end() > done)


def _emails(text: str, index: WordIndex) -> Iterator[Span]:
    at = -1
    while (at := text.find("@", at + 1)) >= 0:
        local, domain = _LOCAL_PART.search(text, max(0, at - 72), at), _DOMAIN.match(text, at)
        if local and domain:
            yield Span("email", local.start(), domain.end())
        elif handle := _HANDLE.match(text, at):
            yield Span("link", *handle.span())
    marks = ("[at]", "(at)", "{at}", "[AT]", "(AT)", " dot ", " @ ", "chiocciola")
    if any(mark in text for mark in marks):
        yield from (Span("email", *match.span()) for match in _SPELT_OUT.finditer(text))


def _links(text: str, index: WordIndex) -> Iterator[Span]:
    done = 0
    for at in index.starts(_LINK_WORDS):
        if at < done:
            continue
        if match := _LINK.match(text, at):
            done = match.end()
            yield Span("link", *match.span())
        elif (match := _ACCOUNT.match(text, at)) and not match["link"].istitle():
            yield Span("link", *match.span("link"))


def _numbers(text: str, head: int) -> Iterator[Span]:
    for match in _NUMBER.finditer(text):
        start, end = match.span()
        if sure := _SURE_PHONE.search(match[0]):  # a postcode may stand before it
            start += sure.start() * (not match[0][: sure.start()][-1:].isdigit())
        elif match[0][0] == "(" and ")" not in match[0]:
            start += 1
        number, before = text[start:end], text[max(0, start - 30) : start]
        digits = sum(map(str.isdigit, number))
        if not 7 <= digits <= 22 or (
            re.search(r"(?:[\w$€£#/-]|[$€£] |\d[,.])\Z", before) and not _PHONE_LABEL.search(before)
        ):
            continue
        if not sure and (_DATES.fullmatch(number) or re.fullmatch(r"[1-9]\d{0,2}(?:\.\d{3})+", number)):
            continue
        is_alone = (
            start < head
            and (opens_field(text, start) or start < 200)
            and not re.match(r"[\w%]| [a-z]+ ", text[end : end + 20])
        )
        if sure or is_alone or _PHONE_LABEL.search(before):
            yield Span("phone", start, end)
    for match in _TAX_CODE_DIGITS.finditer(text):
        if code := _TAX_CODE.search(text, max(0, match.start() - 8), match.end() + 6):
            yield Span("tax_code", *code.span())


def _labels(text: str, value: Span) -> Iterator[Span]:
    match = _CONTACT_LABEL.search(text, max(0, value.start - 70), value.start)
    if match and ("\n" not in match[0] or opens_field(text, match.start())):
        yield Span("label", match.start(), value.start - (match[0][-1] == "("))
    if match := _LABEL_AFTER.match(text, value.end):
        yield Span("label", *match.span())


def _ages(text: str, index: WordIndex, head: int) -> Iterator[Span]:
    """The subject's own: not "a class of 16 year olds", nor "ho 20 anni di esperienza"."""
    for at in index.starts(_AGE_WORDS):
        match = _AGE.search(text, max(0, at - 36), at + 24)
        if not match or not match.start("age") <= at < match.end():
            continue
        start, end = match.span("age")
        is_apart = opens_field(text, start) and re.compile(_CLOSES).match(text, end)
        if match["own"] and (match["own"].lower() != "is" or start < head):
            joined = re.compile(r",? (?:and|e|ed) (?=[a-z])|, (?=[a-z])").match(text, end)
            if joined and not re.match(r"an? |with |con ", text[joined.end() : joined.end() + 5]):
                is_italian = match["own"].lower() in ("ho", "ha")
                verb = (
                    match.start()
                    if is_italian
                    else match.end("own") - len(re.split(" |(?=['’])", match["own"])[-1])
                )
                yield from (Span("label", verb, start), Span("label", end, joined.end()))
            yield Span("age", start, end)
        elif match["article"] or (
            start < head and (is_apart or ("anni" not in match["age"] and opens_field(text, start)))
        ):
            yield Span("age", start, end)


def _streets(text: str, stretches: list[tuple[int, int]]) -> Iterator[Span]:
    for low, high in stretches:
        for line in re.compile(r"^[^\n\d]*+\d.*", re.M).finditer(text, low, high):
            for match in _STREET.finditer(text, line.start(), min(line.end(), line.start() + 160)):
                if not re.match(rf"{_YEAR} ", match[0]) or not re.search(
                    r"(?:[-–/]|to|[a-z]) ?\Z", text[line.start() : match.start()]
                ):
                    end = match.end()
                    while (more := _ADDRESS_GOES_ON.match(text, end)) and (
                        more[0][0] != " " or is_locality(more[0])
                    ):
                        end = more.end()
                    yield Span("address", match.start(), end)


def is_locality(words: str) -> bool:
    """Whether capitalised words show a town: by a postcode, a state, or a known place at their end."""
    parts = re.findall(rf"{LETTER}+", words)
    is_known = bool(parts) and is_place(parts[-1]) and (len(parts) < 3 or "," in words)
    return is_known or bool(_STATE_OR_CODE.search(words))


def localities(text: str, start: int, end: int) -> Iterator[Span]:
    """Find what may be a town, alone in its line or cell."""
    return (Span("address", *match.span()) for match in _LOCALITY_ALONE.finditer(text, start, end))
