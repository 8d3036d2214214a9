"""Finds a finite verb's subject: before it, after it, in an outer clause, or in an earlier sentence."""

from unslant.debias.people.italian.antecedents import any_in, choose, fitting, suit_a_person
from unslant.debias.people.italian.chunks import Chunk, Phrase, Verb
from unslant.debias.people.italian.clauses import Clause, Clauses
from unslant.debias.people.italian.inflection import MASCULINE, Form, form_of
from unslant.debias.people.italian.people import is_personal, looks_like_a_role
from unslant.debias.people.italian.text import Text
from unslant.debias.people.italian.words import is_in, is_non_finite, is_participle, masculine


class Subjects:
    def __init__(self, text: Text, clauses: Clauses) -> None:
        self._text, self._clauses = text, clauses
        self.speaker, self.listener = clauses.invent(Form(None, False)), clauses.invent(Form(None, False))

    def is_in_conversation(self, phrase: Phrase) -> bool:
        return phrase in (self.speaker, self.listener)

    def find(self, clause: Clause, verb: Verb, following: Chunk | None, leading: list[int]) -> Phrase:
        """`leading` are the adjectives that opened the sentence and still lack a subject."""
        text, words, written = self._text, verb.predicates, clause.subject
        after = following if isinstance(following, Phrase) and text.can_be_subject(following) else None
        if verb.person < 3 and not self._is_plural_sono(verb, written, after):
            return self._in_conversation(verb, written)
        is_beside = (
            written and written.has_determiner and written.stop == verb.first and not text.pause(verb.first)
        )
        is_sure = is_beside and not (words and is_participle(text.word(words[0])))
        if written and (is_sure or not words or fitting(text, words, [written]) or not written.is_thing):
            return written
        if clause.antecedents and not written:
            return (choose(text, words, clause.antecedents) if words else None) or clause.antecedents[0]
        if after and words and fitting(text, words, [after]) and self._is_subject_after(verb, after):
            return after
        if self.is_impersonal(verb):
            return Phrase(head=verb.first)
        clause.dropped = True
        has_role = isinstance(following, Phrase) and (following.swapped or bool(after and after.is_human))
        people = [p for p in self._clauses.subjects if p.swapped]
        if clause.kind == "main" and leading and suit_a_person(text, leading):
            people = fitting(text, leading, people)  # "Educata e sorridente, parla inglese"
        elif any(map(self._is_role, clause.appositions)):
            people = [p for p in people if not p.form.plural]
        elif isinstance(following, Phrase) and has_role and not following.has_determiner:
            said_of_subject = following.preposition == "come" or (verb.copular and after)
            people = [p for p in people if said_of_subject and p.form.fits(following.form)]  # "È autrice"
        elif words or not self._opens_sentence(clause, verb) or any_in(text, leading, "of_things"):
            people = []
        else:  # "Il libro è uscito ieri. Vive a Lucca" returns to the one whom the passage names
            people = [
                p for p in people if p.is_name and not text.word(verb.inflected).endswith(("no", "ero"))
            ]
            people = fitting(text, leading, people) if leading else people
        person = next(iter(fitting(text, words, people) if words else people), None)
        return person or self._dropped(verb, may_doubt=clause.kind == "main" and not has_role)

    def _opens_sentence(self, clause: Clause, verb: Verb) -> bool:
        sentences = self._text.sentences
        own = (p for p in self._clauses.subjects if p.is_thing and sentences[p.head] == sentences[verb.first])
        return clause.kind == "main" and not any(own)

    def _is_role(self, phrase: Phrase) -> bool:
        is_described = suit_a_person(self._text, [phrase.head, *phrase.agreeing])
        return phrase.is_human or is_described or looks_like_a_role(self._text.word(phrase.head))

    def _is_plural_sono(self, verb: Verb, written: Phrase | None, after: Phrase | None) -> bool:
        own = self._text.words[verb.first : verb.stop]
        if "sono" not in own or (own[0] == "mi" and not verb.predicates):
            return False
        if verb.predicates:
            return bool(form_of(self._text.word(verb.predicates[0])).plural)
        return any(phrase and phrase.form.plural for phrase in (written, after))

    def _in_conversation(self, verb: Verb, written: Phrase | None) -> Phrase:
        """A bare noun before the verb says who speaks, or is spoken to: "Mamma, sei stanca?"."""
        subject = self.speaker if verb.person == 1 else self.listener
        addressed = [p for p in self._clauses.recent if self._text.pause(p.stop) == "," and not p.preposition]
        for phrase in [written, *addressed] if verb.person == 2 else [written]:
            if phrase and phrase.swapped and not phrase.has_determiner:
                subject.swapped |= verb.person == 2 or not phrase.is_name
        return subject

    def _dropped(self, verb: Verb, may_doubt: bool) -> Phrase:
        text, clauses, words = self._text, self._clauses, verb.predicates
        known = [*clauses.subjects, *(phrase for phrase in clauses.recent if phrase.swapped)]
        if not words:
            number = Form(None, text.word(verb.inflected).endswith(("no", "ero", "mo")))
            return next((p for p in known if p.form.fits(number)), None) or clauses.invent(number)
        # An unwritten subject that has shown no gender may be "tu", or no one.
        known.sort(key=lambda p: not (p.is_written or p.swapped or p.agreeing or p.if_alone))
        if any_in(text, words, "of_things"):
            known[:0] = [phrase for phrase in known[:3] if phrase.is_thing]
        subject = choose(text, words, known) or clauses.invent(Form())
        for person in fitting(text, words, (p for p in clauses.subjects if p.swapped))[:1]:
            # A passage about someone soon returns to them.
            last_seen = max((at for p in known for at in (*p.objects, *p.receiving)), default=-1)
            is_past = last_seen > subject.head or text.sentences[subject.head] < text.sentences[verb.first]
            if subject.is_thing and is_past and not any_in(text, words, "of_things"):
                person.doubtful |= may_doubt and not suit_a_person(text, words)
                return person if suit_a_person(text, words) else subject
        if subject.swapped and (rival := self._rival(verb, subject)):
            if any_in(text, words, "of_things"):
                return rival
            subject.doubtful |= may_doubt and not suit_a_person(text, words)
        return subject

    def _rival(self, verb: Verb, subject: Phrase) -> Phrase | None:
        """In "Anna ha comprato una casa. È bella." the object may be meant."""
        text, since = self._text, max([subject.head, *subject.agreeing])
        if text.word(verb.first - 1) in ("e", "ed") or verb.reflexive:
            return None
        for phrase in self._clauses.recent:
            is_object = phrase.is_thing and phrase.has_determiner and text.can_be_subject(phrase)
            if is_object and phrase.first > since and not is_in(text.word(phrase.head), "fixed_gender"):
                return choose(text, verb.predicates, [phrase])
        return None

    def _is_subject_after(self, verb: Verb, after: Phrase) -> bool:
        """As in "è arrivata mia sorella" and "è stata una bella giornata", but not "è diventata socia"."""
        text = self._text
        head, main = text.word(after.head), masculine(text.word(verb.main))
        if not (after.has_determiner or after.is_name or is_in(head, "pronouns")):
            return bool(after.form.plural)
        if main == "stato":
            stands_alone = is_in(masculine(head), "stand_alone") or is_in(head, "stand_alone")
            one_of = head in ("uno", "una")
            return not (after.is_human or stands_alone or one_of or is_in(head, "fixed_gender"))
        if is_in(main, "naming_verbs"):
            return after.is_name
        after_and = is_in(text.word(verb.first - 1), "coordinators")
        return after.swapped or not (verb.reflexive and (after_and or is_personal(main)))

    def is_impersonal(self, verb: Verb) -> bool:
        """As in "è vero", "è stato difficile trovarlo" and "le è stato chiesto di restare"."""
        text = self._text
        if not (verb.copular and verb.predicates):
            return False
        last, following = text.word(verb.stop - 1), text.joined(verb.stop)
        if form_of(text.word(verb.predicates[0])) != (MASCULINE, False) or is_personal(last):
            return False
        if last in ("dovuto", "potuto", "voluto"):
            return False
        if not verb.finite and is_in(text.word(verb.first - 1), "prepositions"):
            return False  # "senza essere visto"
        if verb.reflexive:
            return last == "trattato"
        before_clause = following in ("che", "nulla", "niente") or (
            is_non_finite(following) and not following.endswith("ndo")
        )
        is_verdict = last == "possibile" or (
            text.word(verb.predicates[0]) == "stato" and is_in(last, "verdicts")
        )
        return bool(verb.objects) or before_clause or is_in(last, "impersonal") or is_verdict
