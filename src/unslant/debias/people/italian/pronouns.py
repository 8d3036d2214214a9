"""Whom an object pronoun stands for: "l'ho vista", "gli ha scritto", "per ringraziarla"."""

from unslant.debias.people.italian.referents import Memory, Referent, suit_a_person
from unslant.italian.chunking import Chunk, VerbGroup
from unslant.italian.inflection import OBJECT_PRONOUNS
from unslant.italian.lexicon import Features, is_a
from unslant.italian.morphology import features_of, imperative, infinitive, is_non_finite, joined_pronoun
from unslant.italian.phrases import can_be_subject
from unslant.italian.text import Text


def link_clitics(
    text: Text, verb: VerbGroup, subject: Referent | None, memory: Memory, following: Chunk | None
) -> Referent | None:
    """Give each pronoun that stands for a swapped phrase to it, and return the direct object's, if any."""
    found, main, action = None, text.word(verb.main), infinitive(text.word(verb.main))
    known = [*memory.recent, *memory.subjects]
    after = following if isinstance(following, Referent) else None
    takes_role = is_a(action, "verbs_with_predicates")
    has_object = bool(after and can_be_subject(text, after) and (after.has_determiner or not takes_role))
    participle = features_of(main) if verb.participle is not None else Features()
    # A subject that was only guessed may be the pronoun's antecedent instead.
    if subject and not imperative(main) and (not verb.finite or _is_beside(text, subject, verb)):
        known = [phrase for phrase in known if phrase is not subject]
    if after and not after.preposition and takes_role:
        known.append(after)  # "l'hanno nominata direttrice"
    if action == "fare" and isinstance(following, VerbGroup):
        action = infinitive(text.word(following.main))  # "lo fa conoscere"
    is_of_person = is_a(action, "verbs_with_people") or _describes_person(text, verb, after)
    for at in verb.objects:
        pronoun = joined_pronoun(text.word(at)) or text.word(at)
        may_be_polite = pronoun in ("la", "le") and verb.participle is None
        if may_be_polite and is_a(text.word(0), "salutations"):
            continue
        may_be_new = not may_be_polite or verb.person == 3
        means_them = verb.participle is None and any(
            phrase.features == OBJECT_PRONOUNS["le"] for phrase in known[:3]
        )
        surely_receives = is_a(action, "verbs_with_receivers") or verb.copular or has_object
        if pronoun == "gli" or (
            pronoun == "le" and (surely_receives or not means_them) and not participle.plural
        ):
            features = Features("m" if pronoun == "gli" else "f", False)
            people = [p for p in known if (p.swapped or p.if_alone) and p.features.fits(features)]
            if not people and subject and not verb.finite and _may_be_object(text, subject, features, at):
                people = [subject]
            if not (people or memory.recent) and may_be_new and (surely_receives or pronoun == "gli"):
                people = [memory.introduce(features)]
            if people:
                people[0].datives.append(at)
        elif not (verb.reflexive or _is_part_of_verb(text, verb, at)):
            features = OBJECT_PRONOUNS[pronoun].completed(participle)
            fitting = [phrase for phrase in known if phrase.features.fits(features)]
            if not fitting and is_of_person:
                if subject and _may_be_object(text, subject, features, at):
                    fitting = [subject]
                elif features.gender and may_be_new:
                    fitting = [memory.introduce(features)]
            elif not fitting and features.gender and _befalls_someone(text, verb, subject):
                fitting = [memory.introduce(features)]
                fitting[0].if_named = True
            person = next((phrase for phrase in fitting if phrase.swapped or phrase.if_alone), None)
            if person and (is_of_person or _is_likeliest(text, verb, person, fitting, subject)):
                found = person
                found.objects.append(at)
                found.agreeing += (
                    [verb.main] if verb.participle is not None and participle.fits(features) else []
                )
    return found


def _may_be_object(text: Text, subject: Referent, features: Features, at: int) -> bool:
    """Past a pause the subject is only a guess: "La bambina dorme, cerca di non svegliarla"."""
    has_pause = any(map(text.pause, range(max(subject.stop, at - 40, 0), at + 1)))
    return subject.swapped and subject.features.fits(features) and has_pause


def _befalls_someone(text: Text, verb: VerbGroup, subject: Referent | None) -> bool:
    """As in "La febbre l'aveva lasciata debole", before the person is named."""
    is_thing = bool(subject and subject.is_thing and subject.has_determiner and subject.stop <= verb.first)
    action = infinitive(text.word(verb.main))
    if is_non_finite(caused := text.joined(verb.stop)):  # "lo fece tremare", but not "lo lascia intendere"
        return is_thing and action == "fare" and not is_a(caused, "verbs_with_things")
    return is_thing and is_a(action, "verbs_that_befall")


def _is_part_of_verb(text: Text, verb: VerbGroup, at: int) -> bool:
    """As in "ce la fa" and "se la cava", but not "se la porto"."""
    return text.word(at - 1) in ("ce", "me", "te") or (text.word(at - 1) == "se" and verb.person == 3)


def _is_beside(text: Text, subject: Referent, verb: VerbGroup) -> bool:
    """Whether it is written in the same clause, or in one joined to it by "e"."""
    between = range(subject.stop, verb.first + 1)
    is_fronted = subject.features.plural is False and text.word(verb.inflected).endswith(("anno", "vano"))
    if not subject.is_written or is_fronted or len(between) >= 40:  # "Mio zio l'hanno operato"
        return False
    has_stop = any(text.pause(at) in (".", ";") for at in between)
    return not has_stop and not any(is_a(text.word(at), "subordinators", "relatives") for at in between)


def _describes_person(text: Text, verb: VerbGroup, after: Referent | None) -> bool:
    """As in "lo vede impegnato", "l'ha scelta come ambasciatrice" and "l'ha portata a viaggiare"."""
    if verb.predicates and not verb.copular:
        return suit_a_person(text, verb.predicates)
    if after and (after.preposition == "come" or not (after.preposition or after.has_determiner)):
        return after.is_human
    leads = infinitive(text.word(verb.main)) in ("portare", "condurre")
    leads_to = leads and text.joined(verb.stop) in ("a", "ad")
    return leads_to and is_non_finite(text.joined(verb.stop + 1))


def _is_likeliest(
    text: Text, verb: VerbGroup, person: Referent, fitting: list[Referent], subject: Referent | None
) -> bool:
    """Whether a direct object is the person, and not one of the things that fit it too."""
    if is_a(infinitive(text.word(verb.main)), "verbs_with_things"):
        return False
    by_others = bool(subject and subject is not person and (subject.is_written or subject.features.plural))
    sentence, is_topic = text.sentences[verb.first], any(p.swapped and p.is_subject for p in fitting)
    things = [
        phrase
        for phrase in fitting
        if phrase.is_thing
        and phrase.has_determiner
        and not is_a(text.word(phrase.head), "times", "fixed_gender")
        and not text.word(phrase.head).isdigit()
        and (not phrase.preposition or phrase.first > person.first)
        # The person whom a passage is about outlasts the things that it mentions in passing.
        and not (by_others and is_topic and sentence - text.sentences[phrase.head] > (not phrase.preposition))
    ]
    if not things:
        return True
    # The last subject or object is the likeliest. If that is no thing, or others act, either may be meant.
    is_earlier = things[0].first < person.first and not person.preposition
    person.doubtful |= bool(things[0].preposition) or is_earlier or (by_others and not person.features.plural)
    return False
