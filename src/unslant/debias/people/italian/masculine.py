"""Writes the subject of an Italian document in the masculine, which is also the language's unmarked form."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache, lru_cache

from unslant.debias.people import english
from unslant.debias.people.identity.edits import Edit, cased
from unslant.debias.people.identity.words import is_role
from unslant.debias.people.italian.swapping import ItalianSwapper
from unslant.debias.people.lexicon import load_lexicon
from unslant.debias.people.matcher import Matcher
from unslant.italian.lexicon import is_a
from unslant.italian.morphology import (
    can_be_finite,
    is_adjective,
    is_adverb,
    is_listed_adjective,
    is_participle,
    is_personal,
    masculine,
)

_ANYONE, _CV_PARTICIPLES, _THINGS = english.word_classes(
    "anyone cv_participles things", "identity/neutral.toml"
)
_OWN_NOUN = re.compile(
    r"\b(?:(?:(?<=sono )|(?<=è )|^)(?P<persona>una? (?:uomo|donna|ragazz[oa]))"
    r"|(?P<genitore>padre|madre|papà|mamma)(?= di (?:\d|un|due|tre|quattro))"
    r"|(?P<coniuge>(?:mi|su)[oa] (?:marito|moglie))|(?<=congedo )(?P<parentale>(?:di|per) [mp]aternità))\b",
    re.I | re.M,
)
_WITH_ARTICLE = {"persona": "una persona", "coniuge": "il coniuge"}
_PASSAGE = re.compile(r"[^\n]{1,1000}(?:\n|\Z|(?<=\. ))|[^\n]{1,1000}")
_PIECE = re.compile(r"\w+(?:\.\w+)*['’]?|\W")
_PREDICATE = re.compile(
    r"^\W*|(?P<being>\b(?:sono|ero|mi ritengo) )|(?P<role>\bcome |qualità di |: )"
    r"|[.!?] |(?P<comma>, )|(?P<joined> ed? )",
    re.I,
)
_NEXT_WORD = re.compile(r"([^\W\d_]++)(?!['’])(?:(?P<joined>,| ed?|/)?[ -])?")
_FEMININE_ROLE = re.compile(r"(?:trice|iera|loga|grafa)$")


def italian_edits(text: str) -> Iterator[Edit]:
    """Reword each single person. Groups stay, as in "la salute delle donne"."""
    for match in _OWN_NOUN.finditer(text):
        neutral = str(match.lastgroup)
        yield Edit("gendered_word", *match.span(), cased(_WITH_ARTICLE.get(neutral, neutral), match[0]))
    for passage in _PASSAGE.finditer(text):
        for start, end, new in _changes(passage[0]):
            yield Edit("gendered_word", passage.start() + start, passage.start() + end, new)


@lru_cache(maxsize=10_000)
def _changes(passage: str) -> Sequence[tuple[int, int, str]]:
    if (new := _unspoken_subject(_swapper().unmarked(passage))) == passage:
        return ()
    old_pieces, new_pieces = _PIECE.findall(passage), _PIECE.findall(new)
    return [
        (len("".join(old_pieces[:a])), len("".join(old_pieces[:b])), "".join(new_pieces[c:d]))
        for step, a, b, c, d in SequenceMatcher(None, old_pieces, new_pieces, autojunk=False).get_opcodes()
        if step != "equal"
    ]


@cache
def _swapper() -> ItalianSwapper:
    """It knows no first names, and none of the nouns that may name anyone."""
    lexicon = load_lexicon("gender-it")
    lexicon = replace(lexicon, names=(), words=tuple(row for row in lexicon.words if row[0] not in _ANYONE))
    return ItalianSwapper(lexicon, Matcher(lexicon))


def _unspoken_subject(passage: str) -> str:
    """Mend what the swapper leaves in doubt: in a CV, "Laureata a Pisa" can only be said of its author."""
    changes = {}
    for opening in _PREDICATE.finditer(passage):
        at, follows_person = opening.end(), False
        while match := _NEXT_WORD.match(passage, at):
            word, at = match[1].lower(), match.end()
            is_agreeing = (
                follows_person
                and is_adjective(word)
                and (is_participle(word) or not can_be_finite(word) or is_listed_adjective(masculine(word)))
            )
            if not (is_agreeing or _is_said_of_subject(word, opening.lastgroup)):
                if is_adverb(word):
                    continue
                break
            if word.endswith(("a", "trice")) and (new := _masculine(word)) != word:
                changes[match.start()] = (match.end(1), cased(new, match[1]))
            follows_person = not match["joined"]
    for start, (end, new) in sorted(changes.items(), reverse=True):
        passage = passage[:start] + new + passage[end:]
    return passage


def _is_said_of_subject(word: str, place: str | None) -> bool:
    if word in _THINGS or not word.endswith(("a", "o", "e")):
        return False
    if word[:-1] + "a" in _CV_PARTICIPLES or (place == "being" and word[-1] != "e" and is_participle(word)):
        return True
    if place == "joined":
        return bool(_FEMININE_ROLE.search(word))
    is_person = bool(_FEMININE_ROLE.search(word)) or is_role(word) or is_role(_masculine(word))
    return place != "comma" and ((is_person and place is not None) or _is_surely_personal(word))


def _is_surely_personal(word: str) -> bool:
    return bool(_FEMININE_ROLE.search(word)) or word.endswith(("tore", "ista", "logo")) or is_personal(word)


def _masculine(word: str) -> str:
    if word.endswith("trice"):
        return word.removesuffix("trice") + "tore"
    if word.endswith("iera"):
        return word[:-1] + "e"
    return (
        word
        if word.endswith(("ista", "euta", "atra", "etra")) or is_a(word, "common_gender")
        else masculine(word)
    )
