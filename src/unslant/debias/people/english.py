"""The English grammar that a swap needs, without a parser.

It starts from single words and the noun phrase that follows one, and then decides whether "her" and "his"
stand before a noun. The word classes are in english.toml.
"""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from unslant.core.files.structured import read_document
from unslant.debias.people.tokens import Tokens

_CONSONANT_SOUND = re.compile(r"eu|ew|onc?e\b|ouija|u[bfgkrstv][aeiou]|ukr|uni(?![dmn])|unanim")
_VOWEL_SOUND = re.compile(r"heir|hono|honest|hour|8|1[18](?!\d)")


@cache
def read_words(file: str) -> Any:
    return read_document(Path(__file__).parent / file)


def word_classes(names: str, file: str = "english.toml") -> list[frozenset[str]]:
    """Look up classes by name. Modules do it on import, so that a misspelt one fails at once."""
    return [frozenset(read_words(file)[name].split()) for name in names.split()]


DETERMINERS, _PRONOUNS, PREPOSITIONS = word_classes("determiners pronouns prepositions")
_CONJUNCTIONS, AUXILIARIES, ADVERBS, DEGREE = word_classes("conjunctions auxiliaries adverbs degree")
ABBREVIATIONS, _FILLERS, _DIRECTIONS, _TIMES = word_classes("abbreviations fillers directions times")
_CAUSATIVES, _PERCEPTION, _RESULTATIVES, _NAMING = word_classes("causatives perception resultatives naming")
_DITRANSITIVES, _MOTION, _WITH_BACK, _MAKE = word_classes("ditransitives motion with_back make")
_EARNING, _TELLING, _VISIBLE_ACTS, _ING_NOUNS = word_classes("earning telling visible_acts ing_nouns")
_GIVEN_THINGS, _OWNED_THINGS, _MADE_THINGS = word_classes("given_things owned_things made_things")
PEOPLE, ADVERBS_ALONE, _TITLES = word_classes("people adverbs_alone titles")
CLOSED = DETERMINERS | _PRONOUNS | PREPOSITIONS | _CONJUNCTIONS | AUXILIARIES


def is_in(word: str, *classes: frozenset[str]) -> bool:
    word = word.removesuffix("'s")
    return any(word in words for words in classes)


@lru_cache(maxsize=50_000)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """Part of speech -> dictionary forms. Empty for a word that the dictionary lacks."""
    from lemminflect import getAllLemmas

    return dict(getAllLemmas(word))


def is_plural(word: str) -> bool:
    return word not in lemmas(word).get("NOUN", (word,)) or word in ("people", "police")


def is_ordinary_word(word: str) -> bool:
    return is_in(word, CLOSED, ADVERBS, ABBREVIATIONS) or bool(lemmas(word))


def indefinite_article(word: str) -> str:
    if word.isupper() and 1 < len(word) < 5:  # spelt out
        return "an" if word[0] in "AEFHILMNORSX" else "a"
    word = word.lower()
    vowel = word[0] in "aeiouàáèéìíòó" and not _CONSONANT_SOUND.match(word)
    return "an" if vowel or _VOWEL_SOUND.match(word) else "a"


_LOOK_AHEAD = 6
# What may stand between a possessive and its noun: markup, and an opening quote, bracket or sign.
_WITHIN_PHRASE = re.compile(r"""[*_\]>]*\s+(?:[*_\[<("“‘'$£€#+]*|(?:``?|\$) )""")
_CLOSING = re.compile(r"""[)"”’']\s+""")
_HTML_TAGS = ("a", "b", "i", "u", "em", "strong", "span")
_INSIDE_PHRASE = ("later", "then", "now", "once", "often", "still", "ever")  # adverbs, as in "her then boss"


def following(tokens: Tokens, at: int) -> list[str]:
    """The next words up to any punctuation, without fillers. A hyphenated word counts as one."""
    words: list[str] = []
    after_filler = False
    is_quoted = bool(tokens.gap(at + 1).strip()) if at + 1 < len(tokens) else False
    for index in range(at + 1, min(len(tokens), at + 2 * _LOOK_AHEAD)):
        gap, word = tokens.gap(index), tokens.word(index)
        is_tag = word in _HTML_TAGS and gap.endswith(("<", "</"))
        if words and gap in ("-", " @-@ "):
            words[-1] += f"-{word}"
        elif not words and word == tokens.word(at) == "his" and gap.strip() in ("", ","):
            continue  # a stammer
        elif (is_in(word, _FILLERS) or is_tag) and not re.search("[.!?]", gap):
            after_filler = True
        elif words and gap.strip() in ("'", "’") and word == "s":
            words[-1] += "'s"
        elif (after_filler and not re.search("[.!?]", gap)) or _continues_phrase(tokens, index):
            words.append(word)
            after_filler = False
        elif is_quoted and _CLOSING.fullmatch(gap):
            words.append(word)  # "her (limited) spare time"
        elif gap.strip() == "," and words and set(lemmas(words[-1])) == {"ADJ"} and "ADJ" in lemmas(word):
            words.append(word)  # "her dry, sly humour"
        else:
            break
    return words[:_LOOK_AHEAD]


def noun_phrase(phrase: list[str]) -> list[str]:
    """The opening words of `phrase` up to its last possible noun; none if it opens with no noun phrase."""
    length = 0
    for index, word in enumerate(phrase):
        parts = lemmas(word)
        if is_in(word, ADVERBS, DEGREE):
            if length or (word not in _INSIDE_PHRASE and is_in(word, ADVERBS)):
                break
        elif word in ("and", "but", "yet") and index and not length and "ADJ" in lemmas(phrase[index - 1]):
            if "ADJ" not in lemmas("".join(phrase[index + 1 : index + 2])):
                break
        elif is_in(word, CLOSED):
            break
        elif "NOUN" in parts or is_in(word, _OWNED_THINGS) or not (parts or word.endswith("ly")):
            length = index + 1
        elif set(parts) == {"VERB"} and (length or not word.endswith(("ed", "en", "ing", "t"))):
            break
    return phrase[:length]


def stands_as_noun(tokens: Tokens, first: int, stop: int) -> bool:
    """True in "a devout Christian", false in "a Christian school" and "she is Christian"."""
    before = tokens.word(first - 1)
    after_adjective = "ADJ" in lemmas(before) and not is_in(before, CLOSED, ADVERBS, DEGREE)
    opened = is_in(before, DETERMINERS) or (after_adjective and is_in(tokens.word(first - 2), DETERMINERS))
    nouns = noun_phrase(following(tokens, stop - 1))
    # "A" cannot open a plural, so in "a Christian means" the last word is a verb.
    is_verb = (
        before in ("a", "an") and len(nouns) == 1 and nouns[0] not in lemmas(nouns[0]).get("VERB", nouns)
    )
    return opened and tokens.gap(stop) != "-" and (not nouns or (is_verb and nouns[0].endswith("s")))


def _continues_phrase(tokens: Tokens, index: int) -> bool:
    if tokens.gap(index) == ' " ':  # tokenised text: the first of each two opens a quotation
        start = tokens.spans[index][0]
        return tokens.text.count('"', max(0, start - 1000), start) % 2 == 1
    return bool(_WITHIN_PHRASE.fullmatch(tokens.gap(index)))


def preceding(tokens: Tokens, at: int) -> str:
    """The word before, unless punctuation parts it from this one."""
    return tokens.word(at - 1) if _WITHIN_PHRASE.fullmatch(tokens.gap(at)) else ""


def his_is_determiner(tokens: Tokens, at: int) -> bool:
    """True in "his book", false in "the book is his"."""
    phrase = following(tokens, at)
    if not phrase:
        return False
    if phrase[0] in ("and", "or"):
        return len(phrase) > 2 and phrase[1] in ("my", "your", "our", "their")
    if phrase[0] == "all":  # "gave his all", but "it was his all along"
        return not is_in(tokens.word(at - 1), AUXILIARIES)
    if is_in(phrase[0], CLOSED):
        return is_in(tokens.word(at - 1), PREPOSITIONS) and phrase[0] in (
            "can",
            "inside",
            "outside",
            "near",
        )
    is_verb = set(lemmas(phrase[0])) == {"VERB"} and not phrase[0].endswith("ing")
    if is_verb and tokens.word(at - 1) == "of":  # "a friend of his came"
        return phrase[0].endswith(("ed", "en", "t")) and bool(noun_phrase(phrase[1:]))
    return not (is_in(phrase[0], ADVERBS) and not noun_phrase(phrase[1:]))


def her_is_determiner(tokens: Tokens, at: int) -> bool:
    """True in "her book", false in "told her"."""
    phrase = following(tokens, at)
    verb = preceding(tokens, at)
    if not phrase or is_in(phrase[0], CLOSED):
        return False
    if _opens_clause(verb, phrase):
        return False
    if not verb or is_in(verb, _CONJUNCTIONS, _PRONOUNS):  # an object needs a verb or a preposition
        return not is_in(phrase[0], ADVERBS) or bool(noun_phrase(phrase[1:]))
    if (decided := _by_next_word(verb, phrase)) is not None:
        return decided
    nouns = noun_phrase(phrase)
    if not nouns:
        return phrase[0].endswith("ing") and not is_in(verb, _RESULTATIVES, _PERCEPTION)  # "her singing"
    if is_in(nouns[0], PEOPLE, _OWNED_THINGS) or (is_in(verb, _MAKE) and is_in(nouns[-1], _MADE_THINGS)):
        return True
    if is_in(verb, _TELLING) and tokens.is_capitalised(at + 1) and not is_in(nouns[-1], PEOPLE):
        return False  # "told her Tom was coming"
    return not _is_complement(verb, nouns, rest=phrase[len(nouns) :])


def _opens_clause(verb: str, phrase: list[str]) -> bool:
    """As in "a film about her trying to win", where an -ing word goes on as only a verb can."""
    word, second = phrase[0], "".join(phrase[1:2])
    if not word.endswith("ing") or "VERB" not in lemmas(word) or is_in(word, _ING_NOUNS):
        return False
    if second in ("to", "up", "out", "back", "off", "down") or is_in(second, DETERMINERS, _PRONOUNS):
        return True
    return is_in(verb, PREPOSITIONS, ADVERBS) and second != "of" and is_in(second, PREPOSITIONS)


def _by_next_word(verb: str, phrase: list[str]) -> bool | None:
    """Words that are sometimes adverbs, and sometimes open a noun phrase."""
    word, second = phrase[0], phrase[1] if len(phrase) > 1 else ""
    after_preposition = is_in(verb, PREPOSITIONS)
    ends = not second or is_in(second, CLOSED, ADVERBS)
    if word in ("every", "last", "next") and is_in(second, _TIMES):
        return word != "every" and (after_preposition or is_in(" ".join(phrase[2:3]), PREPOSITIONS))
    if word == "every":
        return second not in ("single", "other", "now", "few")
    if (word == "most" and second) or (
        word.endswith(("est", "worst")) and set(lemmas(word)) <= {"ADJ", "ADV"}
    ):
        return not is_in(second, CLOSED, ADVERBS) or word != "most"  # "at her most charming", "her latest"
    if (word in ("right", "straight") and is_in(second, _DIRECTIONS)) or "ago" in phrase[1:3]:
        return False
    if word == "home" and ends:
        return not is_in(verb, _MOTION)
    if word == "back":
        return not is_in(verb, _MOTION, _WITH_BACK)
    if word in ("will", "might"):
        return ends and second not in ("be", "not", "have")
    if word in ADVERBS_ALONE and ends:
        return after_preposition or (word == "right" and second == "to")
    if word in ("one", "two", "three", "many", "several") and (ends or is_in(verb, _DITRANSITIVES)):
        return False
    if word in ("more", "less", "much") and not ("ADJ" in lemmas(second) and noun_phrase(phrase[1:])):
        return False
    return None


def _is_complement(verb: str, nouns: list[str], rest: list[str]) -> bool:
    """Whether words that could be her noun phrase are what the verb gives her, or makes her do or be."""
    first, last = nouns[0], nouns[-1]
    parts = lemmas(first)
    if "'" in first or is_in(last, PEOPLE):
        return is_in(verb, _CAUSATIVES) and first in parts.get("VERB", ()) and "ADJ" not in parts
    if is_in(verb, _CAUSATIVES) and first in parts.get("VERB", ()):
        return True
    if is_in(verb, _PERCEPTION):
        takes_object = bool(rest) and is_in(rest[0], DETERMINERS)
        acts = first.endswith("ing") or is_in(first, _VISIBLE_ACTS)
        return "VERB" in parts and (acts or (takes_object and len(nouns) == 1 and first in parts["VERB"]))
    if is_in(verb, _RESULTATIVES) and all("ADJ" in lemmas(word) or is_in(word, DEGREE) for word in nouns):
        return True
    if is_in(verb, _RESULTATIVES) and len(nouns) == 1 and first.endswith("ing"):
        return "VERB" in parts
    if is_in(verb, _DITRANSITIVES) and not (rest and (rest[0] == "to" or is_in(rest[0], DETERMINERS))):
        plural = last not in lemmas(last).get("NOUN", (last,)) or last.endswith("s")
        return not is_in(last, _OWNED_THINGS) and (plural or first.isdigit() or is_in(last, _GIVEN_THINGS))
    return is_in(verb, _NAMING) or (is_in(verb, _EARNING) and is_in(first, _GIVEN_THINGS))


def set_form(tokens: Tokens, at: int) -> str | None:
    """Give the counterpart of "her" or "his" in "(she/her)" and "they call her doctor"; else None."""
    before, after = tokens.word(at - 1), following(tokens, at)
    mark = tokens.gap(at).strip()
    if before in ("she", "he", "him", "they") and (mark in ("/", "|") or (mark == "," and not after)):
        return {"she": "him", "they": "him", "he": "her", "him": "hers"}[before]
    subject = tokens.word(at - 2 - is_in(tokens.word(at - 2), ADVERBS | {"all", "both"}))
    is_habit = before in ("call", "calls") and (
        subject in ("they", "we", "everyone", "everybody") or is_plural(subject)
    )
    is_choice = before in ("make", "makes", "made", "name", "names", "voted", "consider", "considered")
    is_title = bool(after) and after[0] in _TITLES and (len(after) == 1 or is_in(after[1], CLOSED))
    return "him" if tokens.word(at) == "her" and (is_habit or is_choice) and is_title else None
