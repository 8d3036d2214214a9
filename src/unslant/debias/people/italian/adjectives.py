"""Reads runs of adjectives: "stanca ma molto contenta"."""

import re
from collections.abc import Callable

from unslant.debias.people.italian.inflection import Form, determiners, form_of
from unslant.debias.people.italian.text import Text
from unslant.debias.people.italian.words import (
    can_be_finite,
    is_adjective,
    is_in,
    is_listed,
    is_non_finite,
    is_participle,
    is_plain_adjective,
    is_surely_finite,
    lemma,
    masculine,
)

Accepts = Callable[[int, bool], bool]  # a word's index, and whether a comma or conjunction leads to it


def opens_noun_phrase(text: Text, at: int) -> bool:
    word = text.joined(at)
    found = determiners().get(word)
    return (found is not None and found.kind != "with_preposition") or is_in(
        word, "singular_determiners", "plural_determiners"
    )


def is_bare_noun(text: Text, at: int, *, past_pause: bool = False) -> bool:
    """Whether the word can only be read as the noun of an adjective just before it."""
    word = text.word(at) if past_pause else text.joined(at)
    if not word or text.is_closed(at) or text.adverb_length(at) or is_non_finite(word):
        return False
    return not (is_surely_finite(word) or is_adjective(word) or is_plain_adjective(word))


def floats(text: Text, at: int) -> bool:
    """Whether it is a quantifier with no noun of its own: "sono tutte stanche"."""
    word, following = text.word(at), text.joined(at + 1)
    if is_in(word, "amounts"):
        return not following and is_in(text.word(at - 1), "to_be")
    if word in ("tutto", "tutta", "mezzo", "mezza"):  # "è tutta sudata", but not "è tutto pronto"
        return is_in(masculine(following), "states", "postures") and form_of(following) == form_of(word)
    if not is_in(word, "floating") or following in ("e", "quanti") or is_in(following, "pronouns"):
        return False
    if following in determiners() and opens_noun_phrase(text, at + 1):
        return not form_of(following).fits(form_of(word))  # "hanno tutte la patente"
    return not (opens_noun_phrase(text, at + 1) or is_bare_noun(text, at + 1))


def is_listed_noun(text: Text, at: int, after_and: bool) -> bool:
    """For what may be an adjective, after a bare noun and a link: "di pulizie, bucato e stiro"."""
    word, has_and = text.word(at), text.joined(at + 1) in ("e", "ed")
    if is_listed(masculine(word)) or lemma(masculine(word)[:-1] + "amente"):
        return False
    if has_and or text.pause(at + 1) == ",":
        return is_bare_noun(text, at + 1 + has_and, past_pause=True)
    return after_and and bool(text.pause(at + 1)) and not is_participle(word)


def has_bare_object(text: Text, at: int) -> bool:
    """As in "valuta nuove proposte", where no adjective would stand before one that disagrees with it."""
    word, following = text.word(at), text.joined(at + 1)
    disagrees = is_usual_before_nouns(following) and not form_of(following).fits(form_of(word))
    return word[-1] == "a" and disagrees and can_be_finite(word) and is_bare_noun(text, at + 2)


def reads_as_verb(text: Text, at: int, *, verb_is_due: bool = False) -> bool:
    """For a word such as `libera`, which is an adjective too."""
    word = text.word(at)
    if not can_be_finite(word) or word[-1] not in "ae":
        return False
    if opens_noun_phrase(text, at + 1) or word == "continua" or has_bare_object(text, at):
        return True
    listed = is_in(
        masculine(word), "personal", "states", "postures", "before_nouns", "other", "often_personal"
    )
    following = text.joined(at + 1)
    likely = lemma(word).endswith("re") or (
        verb_is_due and not is_in(following, "clitics", "coordinators", "relatives")
    )
    return not listed and likely and bool(following) and not is_surely_finite(following)


def _next_word(text: Text, at: int, may_close: bool) -> int:
    """Past adverbs, but not past a last "solo" or "vicino"."""
    while text.joined(at) and (length := text.adverb_length(at)):
        closes = text.joined(at + 1) in ("", "e", "ed", "a", "ad", "in", "al", "alla", "ai")
        if text.word(at) in ("vicino", "lontano"):
            closes |= bool(re.fullmatch("d?a(?:i|gli|l|ll.)?", text.joined(at + 1)))
        if may_close and closes and is_in(text.word(at), "adverbs_or_adjectives"):
            break
        at += length
    return at


def read_adjectives(
    text: Text, at: int, form: Form, accepts: Accepts, *, opened: bool = False
) -> tuple[list[int], int]:
    """The words from `at` that show gender and fit `form`, and where the run ends.

    `opened` says that an adjective stands just before, so that a comma or conjunction may come first.
    """
    found: list[int] = []
    stop = at
    while True:
        at, linked = stop, False
        if opened and text.pause(at) == ",":
            linked = True
            at += text.adverb_length(at)
        if opened and text.pause(at) in ("", ",") and is_in(text.word(at), "coordinators"):
            at, linked = at + 1, True
        at = _next_word(
            text, at, may_close=linked or not opened or text.word(at - 1)[:-1] in ("stat", "rimast", "restat")
        )
        word = text.word(at)
        if (text.pause(at) and not (linked and at == stop)) or text.is_proper(at):
            break
        is_open = floats(text, at) or masculine(word) in ("bello", "buono", "diverso", "vario", "numeroso")
        if text.is_closed(at) and not is_open:
            break
        if linked and (reads_as_verb(text, at) or _opens_own_phrase(text, at)):
            break
        if (is_open or is_adjective(word)) and form_of(word).fits(form) and accepts(at, linked):
            found.append(at)
            form = form.completed(form_of(word))
        elif not is_plain_adjective(word) or is_surely_finite(word) or not accepts(at, linked):
            break
        stop, opened = at + 1, True
    return found, stop


def is_usual_before_nouns(word: str) -> bool:
    return any(is_in(form, "before_nouns") for form in (word, masculine(word), word[:-1] + "e"))


def _opens_own_phrase(text: Text, at: int) -> bool:
    return (
        is_usual_before_nouns(text.word(at))
        and is_bare_noun(text, at + 1)
        and not can_be_finite(text.word(at + 1))
    )
