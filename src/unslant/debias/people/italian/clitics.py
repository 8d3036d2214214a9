"""Object pronouns: "l'ho vista", "gli ha scritto", "per ringraziarla"."""

from unslant.debias.people.italian.chunks import Chunk, Phrase, Verb
from unslant.debias.people.italian.clauses import Clauses
from unslant.debias.people.italian.enclitics import imperative, joined_pronoun
from unslant.debias.people.italian.inflection import FEMININE, MASCULINE, Form, form_of
from unslant.debias.people.italian.objects import action_of, describes_person, is_likeliest
from unslant.debias.people.italian.text import Text
from unslant.debias.people.italian.words import is_in, is_non_finite

_DIRECT = {
    "lo": Form(MASCULINE, False),
    "la": Form(FEMININE, False),
    "l'": Form(None, False),
    "li": Form(MASCULINE, True),
    "le": Form(FEMININE, True),
}


def link_clitics(
    text: Text, verb: Verb, subject: Phrase | None, clauses: Clauses, following: Chunk | None
) -> Phrase | None:
    """Give each pronoun that stands for a swapped phrase to it, and return the direct object's, if any."""
    found, main, action = None, text.word(verb.main), action_of(text, verb)
    known = [*clauses.recent, *clauses.subjects]
    after = following if isinstance(following, Phrase) else None
    takes_role = is_in(action, "verbs_with_predicates")
    has_object = bool(after and text.can_be_subject(after) and (after.has_determiner or not takes_role))
    participle = form_of(main) if verb.participle is not None else Form()
    # A subject that was only guessed may be the pronoun's antecedent instead.
    if subject and not imperative(main) and (not verb.finite or _is_beside(text, subject, verb)):
        known = [phrase for phrase in known if phrase is not subject]
    if after and not after.preposition and takes_role:
        known.append(after)  # "l'hanno nominata direttrice"
    if action == "fare" and isinstance(following, Verb):
        action = action_of(text, following)  # "lo fa conoscere"
    is_of_person = is_in(action, "verbs_with_people") or describes_person(text, verb, after)
    for at in verb.objects:
        pronoun = joined_pronoun(text.word(at)) or text.word(at)
        may_be_polite = pronoun in ("la", "le") and verb.participle is None
        if may_be_polite and is_in(text.word(0), "salutations"):
            continue
        may_be_new = not may_be_polite or verb.person == 3
        means_them = verb.participle is None and any(phrase.form == _DIRECT["le"] for phrase in known[:3])
        surely_receives = is_in(action, "verbs_with_receivers") or verb.copular or has_object
        if pronoun == "gli" or (
            pronoun == "le" and (surely_receives or not means_them) and not participle.plural
        ):
            form = Form(MASCULINE if pronoun == "gli" else FEMININE, False)
            people = [
                phrase for phrase in known if (phrase.swapped or phrase.if_alone) and phrase.form.fits(form)
            ]
            if not people and subject and not verb.finite and _may_be_object(text, subject, form, at):
                people = [subject]
            if not (people or clauses.recent) and may_be_new and (surely_receives or pronoun == "gli"):
                people = [clauses.introduce(form)]
            if people:
                people[0].receiving.append(at)
        elif not (verb.reflexive or _is_part_of_verb(text, verb, at)):
            form = _DIRECT[pronoun].completed(participle)
            fitting = [phrase for phrase in known if phrase.form.fits(form)]
            if not fitting and is_of_person:
                if subject and _may_be_object(text, subject, form, at):
                    fitting = [subject]
                elif form.gender and may_be_new:
                    fitting = [clauses.introduce(form)]
            elif not fitting and form.gender and _befalls_someone(text, verb, subject):
                fitting = [clauses.introduce(form)]
                fitting[0].if_named = True
            person = next((phrase for phrase in fitting if phrase.swapped or phrase.if_alone), None)
            if person and (is_of_person or is_likeliest(text, verb, person, fitting, subject)):
                found = person
                found.objects.append(at)
                found.agreeing += [verb.main] if verb.participle is not None and participle.fits(form) else []
    return found


def _may_be_object(text: Text, subject: Phrase, form: Form, at: int) -> bool:
    """Past a pause the subject is only a guess: "La bambina dorme, cerca di non svegliarla"."""
    has_pause = any(map(text.pause, range(max(subject.stop, at - 40, 0), at + 1)))
    return subject.swapped and subject.form.fits(form) and has_pause


def _befalls_someone(text: Text, verb: Verb, subject: Phrase | None) -> bool:
    """As in "La febbre l'aveva lasciata debole", before the person is named."""
    is_thing = bool(subject and subject.is_thing and subject.has_determiner and subject.stop <= verb.first)
    action = action_of(text, verb)
    if is_non_finite(caused := text.joined(verb.stop)):  # "lo fece tremare", but not "lo lascia intendere"
        return is_thing and action == "fare" and not is_in(caused, "verbs_with_things")
    return is_thing and is_in(action, "verbs_that_befall")


def _is_part_of_verb(text: Text, verb: Verb, at: int) -> bool:
    """As in "ce la fa" and "se la cava", but not "se la porto"."""
    return text.word(at - 1) in ("ce", "me", "te") or (text.word(at - 1) == "se" and verb.person == 3)


def _is_beside(text: Text, subject: Phrase, verb: Verb) -> bool:
    """Whether it is written in the same clause, or in one joined to it by "e"."""
    between = range(subject.stop, verb.first + 1)
    is_fronted = subject.form.plural is False and text.word(verb.inflected).endswith(("anno", "vano"))
    return (
        subject.is_written
        and not is_fronted  # "Mio zio l'hanno operato"
        and len(between) < 40
        and not any(
            text.pause(at) in (".", ";") or is_in(text.word(at), "subordinators", "relatives")
            for at in between
        )
    )


def pronoun_for(word: str, following: str, gender: str, receives: bool) -> str:
    """`word` is the pronoun, or the verb that ends in it."""
    old = joined_pronoun(word) or word
    if word in ("digli", "dille"):
        return "digli" if gender == MASCULINE else "dille"
    if receives:
        return word.removesuffix(old) + ("gli" if gender == MASCULINE else "le")
    new = next(name for name, form in _DIRECT.items() if form == (gender, _DIRECT[old].plural))
    if (word, new) == ("lo", "la") and is_in(following, "to_have"):
        return "l'"
    return word if old == "l'" else word.removesuffix(old) + new
