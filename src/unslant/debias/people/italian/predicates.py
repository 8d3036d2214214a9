"""Nouns that are said of someone: "è diventata socia", "lavora come tecnica", "Anna, fisica teorica"."""

from unslant.debias.people.italian.chunks import Adjectives, Chunk, Link, Phrase, Verb
from unslant.debias.people.italian.clauses import Clauses
from unslant.debias.people.italian.linking import (
    is_unknown_role,
    link,
    link_partitive,
    link_peers,
    stands_alone,
)
from unslant.debias.people.italian.objects import action_of
from unslant.debias.people.italian.people import looks_like_a_role
from unslant.debias.people.italian.text import Text
from unslant.debias.people.italian.words import infinitive, is_in, is_participle, masculine


class Predicates:
    def __init__(self, text: Text, clauses: Clauses, speaker: Phrase, listener: Phrase) -> None:
        self._text, self._clauses, self._speaker, self._listener = text, clauses, speaker, listener
        self._pending: list[tuple[Phrase, Phrase]] = []

    def add(self, phrase: Phrase, last: Chunk | None, verb: Verb | None, said_of: Phrase | None) -> None:
        text, clauses = self._text, self._clauses
        before = clauses.recent[0] if clauses.recent else None
        if isinstance(last, Phrase):
            is_said_of_person = any(one is last and who.swapped for one, who in self._pending[-1:])
            link_partitive(text, phrase, last, is_said_of_person)
            if (
                phrase.is_name
                and phrase.is_thing
                and not phrase.preposition
                and phrase.stop > phrase.head + 1
            ):
                for outer in clauses.chain if last.preposition in ("di", "d'", "del") and not verb else ():
                    outer.doubtful |= outer.swapped  # "il ministro dell'energia Genoveffo Neri"
        among = phrase.preposition in ("tra", "fra") and last is verb
        if among and verb and said_of and said_of.swapped and (verb.copular or verb.objects):
            link_peers(text, phrase)  # "è stata tra le prime"
        elif self._is_predicate(phrase, last, verb):
            subject = said_of or next(iter(clauses.current.nominals), None)
            if verb is None and not (
                subject and (subject.has_determiner or subject.is_name or subject.swapped)
            ):
                subject = None  # "Esperienza come addetto"
                is_purpose = phrase.preposition == "da" and not text.pause(phrase.first)  # "abito da sposa"
                is_thing = is_purpose or is_in(text.word(phrase.head), "also_things")
                phrase.swapped |= phrase.is_human and not is_thing
            if subject:
                link(text, phrase, subject)
                self._pending.append((phrase, subject))
                if last is verb and verb and verb.copular and subject.swapped:
                    subject.doubtful |= is_unknown_role(text, phrase, subject)
            elif phrase.swapped:
                self._speaker.swapped = True  # "Da bambina ero timida"
            elif clauses.subjects:
                link(text, phrase, clauses.subjects[0])  # "Assunto come impiegato, ha studiato"
        elif last is verb and verb and said_of and self._is_said_of_object(phrase, verb, said_of):
            link(text, phrase, said_of)
        elif phrase.preposition:
            return
        elif self._is_counted(phrase):
            for whole in [p for p in clauses.subjects if p.is_human and p.form.fits(phrase.form)][:1]:
                whole.agreeing.append(phrase.head)
        elif phrase.is_name and phrase.swapped and text.pause(phrase.first) == "," and not verb:
            for role in clauses.current.nominals[:1]:  # "Chimica di formazione, Anna"
                if not role.has_determiner:
                    link(text, role, phrase)
        elif before and before.stop == phrase.first and text.pause(phrase.first) == ",":
            full_name = before.is_name and not before.preposition and before.stop > before.head + 1
            generic = before.if_subject and not (before.form.plural or before.preposition)
            apposed = (
                full_name or generic or (before.swapped and (before.is_name or not phrase.has_determiner))
            )
            if (
                apposed
                and not phrase.is_name
                and (phrase.is_human or looks_like_a_role(text.word(phrase.head)))
            ):
                link(text, phrase, before)
        elif text.pause(phrase.first) == "." and phrase.if_said_of_someone and not phrase.form.plural:
            phrase.swapped = not is_in(text.word(phrase.head), "also_things")  # "Tecnico di laboratorio"

    def add_appositions(self, phrases: list[Phrase], subject: Phrase) -> None:
        for phrase in phrases:
            if not phrase.swapped or not subject.is_written:
                link(self._text, phrase, subject)
                self._pending.append((phrase, subject))

    def finish(self, phrases: list[Phrase]) -> None:
        """A dropped subject may turn out to be a person only later in the passage."""
        self._link_pending()
        # Beside someone in particular, "i pazienti" are people in general, and the speaker is someone else.
        if not any(phrase.swapped for phrase in phrases):
            for phrase in phrases:
                phrase.swapped = phrase.if_subject and phrase.is_subject
            self._link_pending()
        forms = {phrase.form for phrase in phrases if phrase.swapped}
        is_silent = not (forms or self._speaker.agreeing or self._listener.agreeing)
        for phrase in phrases:
            phrase.swapped |= phrase.if_alone and (
                (is_silent and not phrase.if_named) or any(map(phrase.form.fits, forms))
            )
        if not any(phrase.swapped for phrase in phrases):
            self._speaker.swapped = self._listener.swapped = True
            self._link_pending()

    def _link_pending(self) -> None:
        for phrase, subject in self._pending:
            if subject.swapped and not phrase.swapped:
                link(self._text, phrase, subject)

    def _is_counted(self, phrase: Phrase) -> bool:
        """Some or all of the subject: "vivono tutte e due qui", "alcune partono, altre no"."""
        text, head = self._text, self._text.word(phrase.head)
        if head in ("tutti", "tutte") and text.word(phrase.stop) == "e":
            return is_in(text.word(phrase.stop + 1), "plural_determiners")
        some = any(text.word(p.first).startswith("alcun") for p in self._clauses.subjects)
        return some and head in ("altri", "altre") and phrase.first == phrase.head

    def _is_said_of_object(self, phrase: Phrase, verb: Verb, said_of: Phrase) -> bool:
        """As in "la ritengono un'interlocutrice"."""
        takes_one = is_in(action_of(self._text, verb), "verbs_with_predicates")
        return takes_one and not phrase.preposition and any(at in said_of.objects for at in verb.objects)

    def _is_predicate(self, phrase: Phrase, last: Chunk | None, verb: Verb | None) -> bool:
        text, is_bare = self._text, not (phrase.has_determiner or phrase.is_name)
        if phrase.preposition:
            in_role = isinstance(last, Phrase) and is_in(text.word(last.head), "role_nouns")
            as_role = is_in(phrase.preposition, "role_prepositions") or (
                in_role and phrase.preposition == "di"
            )
            promoted = (
                phrase.preposition in ("a", "ad") and verb and text.word(verb.main).startswith("promoss")
            )
            return bool(as_role or promoted) and is_bare and not text.is_closed(phrase.head)
        if isinstance(last, Adjectives) and is_in(masculine(text.word(last.stop - 1)), "naming_verbs"):
            return is_bare  # "divenuto cittadino"
        if verb is None or text.word(verb.first) in ("c'", "ci"):
            return False
        main = text.word(verb.main)
        if verb.reflexive and last is verb and is_in(action_of(text, verb), "verbs_with_predicates"):
            return True  # "si definisce un isolano"
        if verb.reflexive and infinitive(main) == "chiamare":
            return last is verb
        if infinitive(main) == "fare":  # "fa il medico"
            is_role = phrase.swapped or phrase.if_subject or looks_like_a_role(text.word(phrase.head))
            return last is verb and is_role and text.word(phrase.first) in ("il", "lo", "la", "l'")
        links = verb.copular and (not is_participle(main) or is_in(masculine(main), "naming_verbs"))
        follows = any(first.stop == phrase.first - 1 for first, _ in self._pending[-1:])
        is_second = follows and text.word(phrase.first).startswith("un")  # "è un socio e un amico"
        head = text.word(phrase.head)
        is_role = phrase.is_human or (
            looks_like_a_role(head) and (is_second or head.endswith(("tore", "trice")))
        )
        is_role |= is_second and is_in(masculine(head), "personal", "other")
        goes_on = isinstance(last, Link | Adjectives) and (is_bare or is_second) and is_role
        # "È lei la più brava", "è stato due volte campione"
        is_next = last is verb or (
            isinstance(last, Phrase)
            and last.first == verb.stop
            and (is_in(text.word(last.head), "times", "personal_pronouns") or text.word(last.head).isdigit())
        )
        if stands_alone(head) and isinstance(
            last, Link
        ):  # "ed è l'ultima ad andarsene", but not "due libri, il primo"
            is_adjacent = any(first.stop == phrase.first for first, _ in self._pending[-1:])
            is_next = is_adjacent or text.joined(phrase.stop) in ("a", "ad")
        return links and (is_next or (goes_on and (follows or not is_in(head, "also_things"))))
