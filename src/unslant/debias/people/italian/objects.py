"""Tells whether a direct object pronoun stands for a person or a thing."""

from unslant.debias.people.italian.antecedents import suit_a_person
from unslant.debias.people.italian.chunks import Phrase, Verb
from unslant.debias.people.italian.enclitics import verb_of
from unslant.debias.people.italian.text import Text
from unslant.debias.people.italian.words import is_in, is_non_finite

_IRREGULAR = {
    "detto": "dire",
    "fatto": "fare",
    "fece": "fare",
    "dato": "dare",
    "chiesto": "chiedere",
    "eletto": "eleggere",
    "reso": "rendere",
    "promosso": "promuovere",
    "assunto": "assumere",
    "ritenuto": "ritenere",
    "descritto": "descrivere",
    "conosciuto": "conoscere",
    "costretto": "costringere",
    "convinto": "convincere",
    "spinto": "spingere",
    "indotto": "indurre",
    "soccorso": "soccorrere",
    "scritto": "scrivere",
    "ucciso": "uccidere",
    "espulso": "espellere",
    "dimesso": "dimettere",
    "offeso": "offendere",
    "deluso": "deludere",
    "travolto": "travolgere",
    "sorpreso": "sorprendere",
}


def action_of(text: Text, verb: Verb) -> str:
    main = text.word(verb.main)
    return _IRREGULAR.get(main) or _IRREGULAR.get(main[:-1] + "o") or verb_of(main)


def describes_person(text: Text, verb: Verb, after: Phrase | None) -> bool:
    """As in "lo vede impegnato", "l'ha scelta come ambasciatrice" and "l'ha portata a viaggiare"."""
    if verb.predicates and not verb.copular:
        return suit_a_person(text, verb.predicates)
    if after and (after.preposition == "come" or not (after.preposition or after.has_determiner)):
        return after.is_human
    leads_to = action_of(text, verb) in ("portare", "condurre") and text.joined(verb.stop) in ("a", "ad")
    return leads_to and is_non_finite(text.joined(verb.stop + 1))


def is_likeliest(
    text: Text, verb: Verb, person: Phrase, fitting: list[Phrase], subject: Phrase | None
) -> bool:
    """Whether a direct object is the person, and not one of the things that fit it too."""
    if is_in(action_of(text, verb), "verbs_with_things"):
        return False
    by_others = bool(subject and subject is not person and (subject.is_written or subject.form.plural))
    sentence, is_topic = text.sentences[verb.first], any(p.swapped and p.is_subject for p in fitting)
    things = [
        phrase
        for phrase in fitting
        if phrase.is_thing
        and phrase.has_determiner
        and not is_in(text.word(phrase.head), "times", "fixed_gender")
        and not text.word(phrase.head).isdigit()
        and (not phrase.preposition or phrase.first > person.first)
        # The person whom a passage is about outlasts the things that it mentions in passing.
        and not (by_others and is_topic and sentence - text.sentences[phrase.head] > (not phrase.preposition))
    ]
    if not things:
        return True
    # The last subject or object is the likeliest. If that is no thing, or others act, either may be meant.
    is_earlier = things[0].first < person.first and not person.preposition
    person.doubtful |= bool(things[0].preposition) or is_earlier or (by_others and not person.form.plural)
    return False
