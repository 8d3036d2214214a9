"""Guesses whom a verb is said of where no subject is written: someone of an earlier clause, or nobody."""

from unslant.debias.people.italian.referents import Memory, Referent, any_in, choose, fitting, suit_a_person
from unslant.italian.chunking import Chunk, VerbGroup
from unslant.italian.lexicon import Features, is_a
from unslant.italian.morphology import (
    features_of,
    is_non_finite,
    is_personal,
    is_plural_verb,
    looks_like_a_role,
    masculine,
    stands_alone,
)
from unslant.italian.phrases import can_be_subject
from unslant.italian.text import Text


class Subjects:
    def __init__(self, text: Text, memory: Memory) -> None:
        self._text, self._memory = text, memory

    def guess(
        self,
        verb: VerbGroup,
        following: Chunk | None,
        leading: list[int],
        appositions: list[Referent],
        is_main: bool,
    ) -> Referent:
        """`leading` are the adjectives that opened the sentence and still lack a subject."""
        text, words = self._text, verb.predicates
        after = following if isinstance(following, Referent) and can_be_subject(text, following) else None
        has_role = isinstance(following, Referent) and (following.swapped or bool(after and after.is_human))
        people = [p for p in self._memory.subjects if p.swapped]
        if is_main and leading and suit_a_person(text, leading):
            people = fitting(text, leading, people)  # "Educata e sorridente, parla inglese"
        elif any(map(self._is_role, appositions)):
            people = [p for p in people if not p.features.plural]
        elif isinstance(following, Referent) and has_role and not following.has_determiner:
            said_of_subject = following.preposition == "come" or (verb.copular and after)
            people = [
                p for p in people if said_of_subject and p.features.fits(following.features)
            ]  # "È autrice"
        elif words or not (is_main and self._opens_sentence(verb)) or any_in(text, leading, "of_things"):
            people = []
        else:  # "Il libro è uscito ieri. Vive a Lucca" returns to the one whom the passage names
            people = [p for p in people if p.is_name and not is_plural_verb(text.word(verb.inflected))]
            people = fitting(text, leading, people) if leading else people
        person = next(iter(fitting(text, words, people) if words else people), None)
        return person or self._dropped(verb, may_doubt=is_main and not has_role)

    def agrees_with_predicate(self, verb: VerbGroup, after: Chunk | None) -> bool:
        """As in "è stata una bella giornata", but not "è stata una maestra" or "è stata la prima"."""
        text = self._text
        if not (isinstance(after, Referent) and can_be_subject(text, after) and verb.predicates):
            return False
        head = text.word(after.head)
        is_full = after.has_determiner or after.is_name or is_a(head, "pronouns")
        is_of_subject = (
            after.is_human or stands_alone(head) or head in ("uno", "una") or is_a(head, "fixed_gender")
        )
        is_been = masculine(text.word(verb.main)) == "stato"
        return is_been and is_full and not is_of_subject and bool(fitting(text, verb.predicates, [after]))

    def _opens_sentence(self, verb: VerbGroup) -> bool:
        sentences = self._text.sentences
        own = (p for p in self._memory.subjects if p.is_thing and sentences[p.head] == sentences[verb.first])
        return not any(own)

    def _is_role(self, phrase: Referent) -> bool:
        is_described = suit_a_person(self._text, [phrase.head, *phrase.agreeing])
        return phrase.is_human or is_described or looks_like_a_role(self._text.word(phrase.head))

    def in_conversation(self, verb: VerbGroup) -> Referent:
        """A bare noun before the verb says who speaks, or is spoken to: "Mamma, sei stanca?"."""
        subject = self._memory.speaker if verb.person == 1 else self._memory.listener
        written = next(reversed(self._memory.waiting), None)
        addressed = [p for p in self._memory.recent if self._text.pause(p.stop) == "," and not p.preposition]
        for phrase in [written, *addressed] if verb.person == 2 else [written]:
            if phrase and phrase.swapped and not phrase.has_determiner:
                subject.swapped |= verb.person == 2 or not phrase.is_name
        return subject

    def _dropped(self, verb: VerbGroup, may_doubt: bool) -> Referent:
        text, memory, words = self._text, self._memory, verb.predicates
        known = [*memory.subjects, *(phrase for phrase in memory.recent if phrase.swapped)]
        if not words:
            number = Features(None, is_plural_verb(text.word(verb.inflected)))
            return next((p for p in known if p.features.fits(number)), None) or memory.invent(number)
        # An unwritten subject that has shown no gender may be "tu", or no one.
        known.sort(key=lambda p: not (p.is_written or p.swapped or p.agreeing or p.if_alone))
        if any_in(text, words, "of_things"):
            known[:0] = [phrase for phrase in known[:3] if phrase.is_thing]
        subject = choose(text, words, known) or memory.invent(Features())
        for person in fitting(text, words, (p for p in memory.subjects if p.swapped))[:1]:
            # A passage about someone soon returns to them.
            last_seen = max((at for p in known for at in (*p.objects, *p.datives)), default=-1)
            is_past = last_seen > subject.head or text.sentences[subject.head] < text.sentences[verb.first]
            if subject.is_thing and is_past and not any_in(text, words, "of_things"):
                person.doubtful |= may_doubt and not suit_a_person(text, words)
                return person if suit_a_person(text, words) else subject
        if subject.swapped and (rival := self._rival(verb, subject)):
            if any_in(text, words, "of_things"):
                return rival
            subject.doubtful |= may_doubt and not suit_a_person(text, words)
        return subject

    def _rival(self, verb: VerbGroup, subject: Referent) -> Referent | None:
        """In "Anna ha comprato una casa. È bella." the object may be meant."""
        text, since = self._text, max([subject.head, *subject.agreeing])
        if text.word(verb.first - 1) in ("e", "ed") or verb.reflexive:
            return None
        for phrase in self._memory.recent:
            is_object = phrase.is_thing and phrase.has_determiner and can_be_subject(text, phrase)
            if is_object and phrase.first > since and not is_a(text.word(phrase.head), "fixed_gender"):
                return choose(text, verb.predicates, [phrase])
        return None

    def is_impersonal(self, verb: VerbGroup) -> bool:
        """As in "è vero", "è stato difficile trovarlo" and "le è stato chiesto di restare"."""
        text = self._text
        if not (verb.copular and verb.predicates):
            return False
        last, following = text.word(verb.stop - 1), text.joined(verb.stop)
        if features_of(text.word(verb.predicates[0])) != ("m", False) or is_personal(last):
            return False
        if last in ("dovuto", "potuto", "voluto"):
            return False
        if not verb.finite and is_a(text.word(verb.first - 1), "prepositions"):
            return False  # "senza essere visto"
        if verb.reflexive:
            return last == "trattato" or (
                following == "che" and is_a(last, "impersonal", "irregular_participles") and last != "accorto"
            )
        before_clause = following in ("che", "nulla", "niente") or (
            is_non_finite(following) and not following.endswith("ndo")
        )
        is_verdict = last == "possibile" or (
            text.word(verb.predicates[0]) == "stato" and is_a(last, "verdicts")
        )
        return bool(verb.objects) or before_clause or is_a(last, "impersonal") or is_verdict
