"""Rewrites the words that show a subject's gender: as "they" in English, in the masculine in Italian."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache, lru_cache
from typing import NamedTuple

from unslant.debias.people import english
from unslant.debias.people.identity.details import line_around
from unslant.debias.people.identity.naming import is_verb
from unslant.debias.people.identity.words import ORGANISATIONS, WordIndex, either, is_role, keys
from unslant.debias.people.italian.swapping import ItalianSwapper
from unslant.debias.people.lexicon import load_lexicon
from unslant.debias.people.matcher import Matcher
from unslant.debias.people.tokens import Tokens


class Edit(NamedTuple):
    """A stretch of a text, and what takes its place."""

    kind: str
    start: int
    end: int
    text: str = ""


def _table(name: str) -> dict[str, str]:
    rows = english.read_words("identity/neutral.toml")[name].items()
    return {word: neutral for neutral, gendered in rows for word in gendered.split()}


_ROLES, _OWN, _ITALIAN_OWN = map(_table, ("roles", "own", "italian"))
_PRONOUNS = {
    "he": "they",
    "she": "they",
    "him": "them",
    "hers": "theirs",
    "himself": "themselves",
    "herself": "themselves",
}
_PLURAL_VERBS = {
    "is": "are",
    "was": "were",
    "has": "have",
    "does": "do",
    "isn": "aren",
    "wasn": "weren",
    "hasn": "haven",
    "doesn": "don",
}
_PRONOUN = either({*_PRONOUNS, "his", "her"})
_GENDERED = re.compile(
    rf"(?P<pronoun>(?:s/|\(s\))he|{_PRONOUN}(?:(?: ?/ ?| or ){_PRONOUN}\b)?)(?![\w-])|[^\W\d_]+\b", re.I
)
_GENDERED_WORDS = keys([*_PRONOUNS, "his", "her", *_ROLES, *_OWN, "male", "female", "maternity", "paternity"])
_SAID_OF_SUBJECT = re.compile(
    r"(?:\b(?:am|is|are|was|as|being|and)|['’][ms]|^\W*|[.,] ) ?(?:an? )?"
    r"(?:(?!(?:the|an?|to|of|for|with|by|in|and)\b)[\w-]+,? ){0,3}\Z",
    re.I,
)
_OWNED = re.compile(r"\b(?:my|his|her|their) (?:\w+ )?\Z", re.I)
_ITALIAN_OWN_WORD = re.compile(
    rf"\b(?:(?:(?<=sono )|(?<=è )|^)una? (?P<persona>{either(w for w, n in _ITALIAN_OWN.items() if n == 'persona')})"
    r"|(?P<genitore>padre|madre|papà|mamma)(?= di (?:\d|un|due|tre|quattro))"
    r"|(?P<coniuge>(?:mi|su)[oa] (?:marito|moglie))|(?<=congedo )(?P<parentale>(?:di|per) [mp]aternità))\b",
    re.I | re.M,
)
_REACH = 200  # characters
_PASSAGE = re.compile(r"[^\n]{1,1000}(?:\n|\Z|(?<=\. ))|[^\n]{1,1000}")


def cased(word: str, like: str) -> str:
    return (
        word.upper() if like.isupper() and len(like) > 1 else word.capitalize() if like[0].isupper() else word
    )


def english_edits(text: str, index: WordIndex) -> Iterator[Edit]:
    """Make pronouns and the subject's gendered nouns neutral. Every "he" and "she" counts as the subject."""
    done = 0
    for at in index.starts(_GENDERED_WORDS):
        at -= (
            2
            if text[max(0, at - 2) : at].lower() == "s/"
            else 3
            if text[max(0, at - 3) : at].lower() == "(s)"
            else 0
        )
        if at < done or text[at - 1 : at].isalnum() or not (match := _GENDERED.match(text, at)):
            continue
        done = match.end()
        low, high = line_around(text, at, _REACH)
        if not match["pronoun"]:
            yield from _noun(text, match, text[low:at], text[done:high])
        elif not match[0].isupper() or (
            text[low:high].isupper() and high - low > 20
        ):  # not a hospital's "HIS"
            yield from _pronoun(text, match)


def _pronoun(text: str, match: re.Match[str]) -> Iterator[Edit]:
    forms = re.findall(r"\w\w+", match[0].lower().replace(" or ", " "))
    low = max(0, match.start() - 60)
    tokens = Tokens(text[low : match.end() + 80])
    at = max(at for at, (start, _) in enumerate(tokens.spans) if low + start < match.end())
    if match[0][0].isupper() and tokens.word(at + 1) in ("majesty", "royal", "highness", "excellency"):
        return
    if "his" in forms and "him" not in forms:
        new = "their" if english.his_is_determiner(tokens, at) else "theirs"
    elif forms == ["her"]:
        new = "their" if english.her_is_determiner(tokens, at) else "them"
    else:
        new = next((_PRONOUNS[form] for form in forms if form in _PRONOUNS), "their")
    yield Edit("pronoun", *match.span(), cased(new, match[0].lstrip("(")))
    if new == "they":
        yield from agreement(text, match.end())


def agreement(text: str, end: int) -> Iterator[Edit]:
    """Put in the plural the verbs of a subject that ends at `end`: "also teaches and writes"."""
    tokens = Tokens("they" + re.split(r"[.!?;](?:\s|$)|\n\n", text[end : end + 2 * _REACH], maxsplit=1)[0])
    is_due, is_present = True, False
    for at in range(1, len(tokens)):
        word, (start, stop) = tokens.word(at), (end - 4 + place for place in tokens.spans[at])
        is_joined = (at > 1 and tokens.word(at - 1) in ("and", "but")) or (at > 1 and tokens.gap(at) == ", ")
        if at == 1 and word == "s" and tokens.gap(at) in ("'", "’"):
            following = tokens.word(2 + (tokens.word(2) in english.ADVERBS))
            has = following in ("been", "got", "had") or (
                following.endswith("ed") and "ADJ" not in english.lemmas(following) and tokens.word(3) != "by"
            )
            yield Edit("agreement", start, stop, "ve" if has else "re")
            is_due, is_present = False, True
        elif (
            word in ("who", "which", "that", "where", "he", "she", "it", "they", "when", "while", "because")
            and not is_due
        ):
            return
        elif is_due and (
            word in english.ADVERBS or (word.endswith("ly") and "VERB" not in english.lemmas(word))
        ):
            continue
        elif is_due or is_joined:
            if word in english.ADVERBS or (word.endswith("ly") and tokens.word(at - 1) in ("and", "but")):
                is_due = tokens.word(at - 1) in ("and", "but")
                continue
            is_first = is_due and not {"and", "but"} & set(tokens.folded[:at])
            plural = _plural_verb(word)
            if plural and (is_first or _is_second_verb(tokens, at, is_present)):
                yield Edit("agreement", start, stop, cased(plural, tokens.written[at]))
                is_present = True
            is_due = False


def _plural_verb(word: str) -> str | None:
    forms = english.lemmas(word).get("VERB", ())
    return _PLURAL_VERBS.get(word) or (
        forms[0] if forms and word.endswith("s") and word not in forms else None
    )


def _is_second_verb(tokens: Tokens, at: int, is_present: bool) -> bool:
    """True in "and holds a degree"; false in "crowns and bridges"."""
    word, following = tokens.word(at), tokens.word(at + 1)
    if not tokens.written[at].islower():
        return False
    if word in _PLURAL_VERBS or "NOUN" not in english.lemmas(word):
        return True
    is_listed = english.is_plural(tokens.word(at - 2 + (tokens.gap(at) == ", ")))
    takes_object = following in english.DETERMINERS and tokens.adjoins(at + 1)
    return takes_object or (
        not is_listed
        and tokens.word(at - 1) in ("and", "but")
        and tokens.adjoins(at + 1)
        and following != "of"
        and (is_present or following in english.PREPOSITIONS)
    )


def _noun(text: str, match: re.Match[str], before: str, after: str) -> Iterator[Edit]:
    word, start, end = match[0].lower(), match.start(), match.end()
    following = re.findall(r"\w+", re.match(r"(?:['’]s)?(?: [\w-]+){0,3}", after)[0])  # type: ignore[index]
    if word in ("maternity", "paternity"):
        new = "parental" if after.lower().startswith(" leave") else None
    elif word in _ROLES:
        is_named = match[0].istitle() and (
            after.startswith(("'s", "’s"))
            or "".join(following[:1]).lower() in ORGANISATIONS - {"hotel", "restaurant"}
        )
        new = (
            None
            if is_named
            or (re.search(r"(?:shop|data|union|wine|land|chief) \Z", before, re.I) and word == "steward")
            else _ROLES[word]
        )
    elif word in ("male", "female"):
        is_own = any(map(is_role, map(str.lower, following[:2]))) and not any(
            english.is_plural(each.lower()) for each in following[:2]
        )
        new = (
            ""
            if is_own
            and not {"and", "or", "patient", "client"} & set(following[:2])
            and _SAID_OF_SUBJECT.search(before)
            else None
        )
    elif _OWNED.search(before):
        new = _OWN[word] if _OWN[word] in ("spouse", "partner") else None
    else:
        stands_alone = not after.startswith(("-", "'", "’", "/")) and (
            not following
            or following[0] in english.CLOSED
            or is_verb(following[0], "en")
            or following[0].endswith("ing")
        )
        is_said = _SAID_OF_SUBJECT.search(before) and (
            match[0].islower() or not re.search(r"\w", before[-3:]) or after.startswith(" of ")
        )
        new = (
            _OWN[word]
            if stands_alone and is_said and not re.match(r" (?:and|or) (?:baby|child|wom|m[ae]n)", after)
            else None
        )
    if new is not None:
        written = new.title() if match[0].istitle() else cased(new, match[0])
        yield Edit("gendered_word" if new else "gender", start, end, written if new else "")
        if new and (article := re.search(r"\b(an?) \Z", before, re.I)):
            if (fitting := cased(english.indefinite_article(new), article[1])) != article[1]:
                yield Edit("agreement", start - len(article[0]), start - 1, fitting)


def italian_edits(text: str) -> Iterator[Edit]:
    """Write each single person in the masculine, which is also the unmarked form."""
    own = list(_ITALIAN_OWN_WORD.finditer(text))
    for match in own:
        new = {"persona": "una persona", "coniuge": "il coniuge"}.get(
            str(match.lastgroup), str(match.lastgroup)
        )
        yield Edit("gendered_word", *match.span(), cased(new, match[0]))
    for passage in _PASSAGE.finditer(text):
        for start, end, new in _masculine(passage[0]):
            yield Edit("gendered_word", passage.start() + start, passage.start() + end, new)


@lru_cache(maxsize=10_000)
def _masculine(passage: str) -> Sequence[tuple[int, int, str]]:
    if (new := _swapper().unmarked(passage)) == passage:
        return ()
    old_words, new_words = (re.findall(r"[\w.]*\w['’]?|\W", each) for each in (passage, new))
    steps = SequenceMatcher(None, old_words, new_words, autojunk=False).get_opcodes()
    return [
        (len("".join(old_words[:a])), len("".join(old_words[:b])), "".join(new_words[c:d]))
        for step, a, b, c, d in steps
        if step != "equal"
    ]


@cache
def _swapper() -> ItalianSwapper:
    lexicon = load_lexicon("gender-it")
    lexicon = replace(
        lexicon, names=(), words=tuple(row for row in lexicon.words if row[0] not in _ITALIAN_OWN)
    )
    return ItalianSwapper(lexicon, Matcher(lexicon))
