"""Chooses, among phrases, the one that some adjectives or participles can be said of."""

from collections.abc import Iterable

from unslant.debias.people.italian.chunks import Phrase
from unslant.debias.people.italian.inflection import form_of
from unslant.debias.people.italian.text import Text
from unslant.debias.people.italian.words import is_in, masculine

Candidates = Iterable[Phrase | None]


def fitting(text: Text, words: list[int], candidates: Candidates) -> list[Phrase]:
    form = form_of(text.word(words[0]))
    return [phrase for phrase in dict.fromkeys(candidates) if phrase and phrase.form.fits(form)]


def any_in(text: Text, words: list[int], *classes: str) -> bool:
    return any(is_in(masculine(text.word(at)), *classes) for at in words)


def suit_a_person(text: Text, words: list[int]) -> bool:
    is_superlative = text.word(words[0])[:-1].endswith("issim")
    return is_superlative or any_in(
        text, words, "personal", "states", "postures", "often_personal", "circumstances"
    )


def choose(text: Text, words: list[int], candidates: Candidates) -> Phrase | None:
    """The first that agrees; or the first person that does, for words that are said of people."""
    found = fitting(text, words, candidates)
    if any_in(text, words, "personal", "states", "postures"):
        found.sort(key=lambda p: not (p.swapped or (p.agreeing and not p.is_written)))
    return next(iter(found), None)
