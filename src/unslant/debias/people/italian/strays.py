"""A last look for words that have a person's gender and that no noun accounts for.

Left as they are, they would make half a swap.
"""

import re

from unslant.debias.people.italian.adjectives import opens_noun_phrase
from unslant.debias.people.italian.antecedents import any_in, suit_a_person
from unslant.debias.people.italian.chunks import Chunk, Link, Phrase, Verb
from unslant.debias.people.italian.linking import stands_alone
from unslant.debias.people.italian.objects import action_of
from unslant.debias.people.italian.people import looks_like_a_role
from unslant.debias.people.italian.text import Text
from unslant.debias.people.italian.words import is_in, is_listed, is_surely_finite, masculine


def gather_strays(text: Text, chunks: list[Chunk], unwritten: list[Phrase]) -> None:
    """`unwritten` are the dropped subjects, but for the speaker and the listener."""
    people: dict[int, list[Phrase]] = {}  # by the sentences that show them
    for person in (p for p in (*chunks, *unwritten) if isinstance(p, Phrase) and p.swapped):
        places = [person.head] * person.is_written + person.agreeing + person.objects + person.receiving
        for sentence in {text.sentences[at] for at in places}:
            people.setdefault(sentence, []).append(person)

    def near(phrase: Phrase, at: int) -> list[Phrase]:
        return [person for person in people.get(text.sentences[at], ()) if person.form.fits(phrase.form)]

    for before, last, phrase in zip([None, *chunks], chunks, chunks[1:], strict=False):
        if not isinstance(phrase, Phrase) or phrase.swapped or phrase.is_name or phrase.is_absolute:
            continue
        if _is_said_of_someone(text, phrase, last, before) and near(phrase, phrase.head):
            phrase.agreeing += [phrase.head] * (not phrase.is_human and text.word(phrase.head)[-1] != "e")
            phrase.swapped = True
    for phrase in unwritten:
        words = phrase.agreeing
        is_other = any_in(text, words, "of_things") or any_in(text, words[:1], "impersonal")
        if words and not (is_other or words[0] in text.quoted):
            # "Regalato a mia madre" is said of a gift.
            is_personal = suit_a_person(text, words)
            phrase.swapped |= any(is_personal or not p.preposition for p in near(phrase, words[0]))


def _is_said_of_someone(text: Text, phrase: Phrase, last: Chunk, before: Chunk | None) -> bool:
    """Of a phrase that was taken for a thing."""
    head = text.word(phrase.head)
    if phrase.is_subject or text.is_closed(phrase.head):
        return False
    if isinstance(last, Verb):
        return not phrase.has_determiner and _completes_verb(text, phrase, last)
    if phrase.preposition or not isinstance(last, Link) or last.kind not in (",", "and", ";"):
        return False
    goes_on = isinstance(before, Phrase) and before.swapped and before.form.fits(phrase.form)
    if phrase.has_determiner:  # "un pompiere, il primo a entrare"
        return goes_on and stands_alone(head) and text.joined(phrase.stop) in ("a", "ad")
    if goes_on and not phrase.form.plural and (phrase.is_human or looks_like_a_role(head)):
        return True  # "illustratore e grafico"
    if phrase.is_human:  # ", ormai anziano"
        return not (goes_on or is_in(head, "also_things"))
    return _is_adjective(text, phrase)


def _completes_verb(text: Text, phrase: Phrase, verb: Verb) -> bool:
    """As in "ne va fierissimo", "rispose secca" and "passa per duro"."""
    if phrase.preposition:
        passes = verb.reflexive or action_of(text, verb) == "passare"
        return passes and phrase.preposition == "per" and is_listed(masculine(text.word(phrase.head)))
    is_verb = not text.pause(verb.first) or is_surely_finite(text.word(verb.inflected))
    return is_verb and _is_adjective(text, phrase)


def _is_adjective(text: Text, phrase: Phrase) -> bool:
    word = text.word(phrase.head)
    simple = re.sub("h?issim(?=.$)", "", word)
    is_other = is_in(simple, "adverbial", "rather_nouns") or is_in(simple[:-1] + "e", "plain")
    # In "ha piena fiducia" and "rende chiara la regola" it goes with what follows.
    has_noun = opens_noun_phrase(text, phrase.stop) or (
        bool(text.joined(phrase.stop)) and not text.is_closed(phrase.stop)
    )
    return word[-1] in "oa" and not (is_other or has_noun) and (simple != word or is_listed(masculine(word)))


def identify_speaker(text: Text, phrases: list[Phrase], speaker: Phrase) -> None:
    """A quotation's speaker is the person outside it: "«Sono serena», ha detto l'imputata"."""
    if not speaker.agreeing or speaker.agreeing[0] not in text.quoted:
        return
    for phrase in phrases:
        is_one = (phrase.swapped or phrase.if_subject) and phrase.is_written and not phrase.preposition
        if is_one and phrase.form.fits(speaker.form) and phrase.head not in text.quoted:
            phrase.swapped = speaker.swapped = True
            return
