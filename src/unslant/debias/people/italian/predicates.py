"""Nouns that are said of someone: "è diventata socia", "lavora come tecnica", "Anna, fisica teorica"."""

import re
from collections.abc import Sequence

from unslant.debias.people.italian.referents import Memory, Referent, any_in, suit_a_person
from unslant.italian.chunking import Adjectives, Chunk, Link, VerbGroup
from unslant.italian.lexicon import is_a
from unslant.italian.morphology import (
    features_of,
    infinitive,
    is_adjective,
    is_listed_adjective,
    is_participle,
    is_plain_adjective,
    is_surely_finite,
    looks_like_a_role,
    masculine,
    may_be_adjective,
    stands_alone,
)
from unslant.italian.phrases import is_determined, opens_noun_phrase
from unslant.italian.text import Text

_ONE_OF = ("un", "nessun", "ciascun", "ognun", "alcun", "molt", "qualcun", "prim", "ultim")


class Predicates:
    """Makes each such noun change gender together with the one that it is said of."""

    def __init__(self, text: Text, memory: Memory) -> None:
        self._text, self._memory = text, memory
        self._speaker, self._listener = memory.speaker, memory.listener
        self._pending: list[tuple[Referent, Referent]] = []

    def add(
        self, phrase: Referent, last: Chunk | None, verb: VerbGroup | None, said_of: Referent | None
    ) -> None:
        text, memory = self._text, self._memory
        before = memory.recent[0] if memory.recent else None
        if isinstance(last, Referent):
            is_said_of_person = any(one is last and who.swapped for one, who in self._pending[-1:])
            _link_partitive(text, phrase, last, is_said_of_person)
            is_full_name = phrase.is_name and phrase.stop > phrase.head + 1
            if is_full_name and phrase.is_thing and not phrase.preposition:
                for outer in memory.chain if last.preposition == "di" and not verb else ():
                    outer.doubtful |= outer.swapped  # "il ministro dell'energia Genoveffo Neri"
        among = phrase.preposition in ("tra", "fra") and last is verb
        if among and verb and said_of and said_of.swapped and (verb.copular or verb.objects):
            _link_peers(text, phrase)  # "è stata tra le prime"
        elif self._is_predicate(phrase, last, verb):
            subject = said_of or memory.topic
            if verb is None and not (
                subject and (subject.has_determiner or subject.is_name or subject.swapped)
            ):
                subject = None  # "Esperienza come addetto"
                is_purpose = phrase.preposition == "da" and not text.pause(phrase.first)  # "abito da sposa"
                is_thing = is_purpose or is_a(text.word(phrase.head), "also_things")
                phrase.swapped |= phrase.is_human and not is_thing
            if subject:
                _link(text, phrase, subject)
                self._pending.append((phrase, subject))
                if last is verb and verb and verb.copular and subject.swapped:
                    subject.doubtful |= _is_unknown_role(text, phrase, subject)
            elif phrase.swapped:
                self._speaker.swapped = True  # "Da bambina ero timida"
            elif memory.subjects:
                _link(text, phrase, memory.subjects[0])  # "Assunto come impiegato, ha studiato"
        elif last is verb and verb and said_of and self._is_said_of_object(phrase, verb, said_of):
            _link(text, phrase, said_of)
        elif phrase.preposition:
            return
        elif self._is_counted(phrase):
            for whole in [p for p in memory.subjects if p.is_human and p.features.fits(phrase.features)][:1]:
                whole.agreeing.append(phrase.head)
        elif phrase.is_name and phrase.swapped and text.pause(phrase.first) == "," and not verb:
            for role in memory.waiting[:1]:  # "Chimica di formazione, Anna"
                if not role.has_determiner:
                    _link(text, role, phrase)
        elif before and before.stop == phrase.first and text.pause(phrase.first) == ",":
            full_name = before.is_name and not before.preposition and before.stop > before.head + 1
            generic = before.if_subject and not (before.features.plural or before.preposition)
            apposed = (
                full_name or generic or (before.swapped and (before.is_name or not phrase.has_determiner))
            )
            is_role = phrase.is_human or looks_like_a_role(text.word(phrase.head))
            if apposed and is_role and not phrase.is_name:
                _link(text, phrase, before)
        elif text.pause(phrase.first) == "." and phrase.if_said_of_someone and not phrase.features.plural:
            phrase.swapped = not is_a(text.word(phrase.head), "also_things")  # "Tecnico di laboratorio"

    def add_appositions(self, phrases: list[Referent], subject: Referent) -> None:
        for phrase in phrases:
            if not phrase.swapped or not subject.is_written:
                _link(self._text, phrase, subject)
                self._pending.append((phrase, subject))

    def finish(self, phrases: list[Referent]) -> None:
        """A dropped subject may turn out to be a person only later in the passage."""
        self._link_pending()
        # Beside someone in particular, "i pazienti" are people in general, and the speaker is someone else.
        if not any(phrase.swapped for phrase in phrases):
            for phrase in phrases:
                phrase.swapped = phrase.if_subject and phrase.is_subject
            self._link_pending()
        forms = {phrase.features for phrase in phrases if phrase.swapped}
        is_silent = not (forms or self._speaker.agreeing or self._listener.agreeing)
        for phrase in phrases:
            phrase.swapped |= phrase.if_alone and (
                (is_silent and not phrase.if_named) or any(map(phrase.features.fits, forms))
            )
        if not any(phrase.swapped for phrase in phrases):
            self._speaker.swapped = self._listener.swapped = True
            self._link_pending()
        text = self._text
        if any(each.swapped and text.words[each.stop : each.stop + 2] == ["di", "voi"] for each in phrases):
            for each in phrases:  # "Ragazzi, chi di voi è stanco?"
                each.swapped |= each.if_subject and each.first == each.head and text.pause(each.stop) == ","

    def _link_pending(self) -> None:
        for phrase, subject in self._pending:
            if subject.swapped and not phrase.swapped:
                _link(self._text, phrase, subject)

    def _is_counted(self, phrase: Referent) -> bool:
        """Some or all of the subject: "vivono tutte e due qui", "alcune partono, altre no"."""
        text, head = self._text, self._text.word(phrase.head)
        if head in ("tutti", "tutte") and text.word(phrase.stop) == "e":
            return is_a(text.word(phrase.stop + 1), "plural_determiners")
        some = any(text.word(p.first).startswith("alcun") for p in self._memory.subjects)
        return some and head in ("altri", "altre") and phrase.first == phrase.head

    def _is_said_of_object(self, phrase: Referent, verb: VerbGroup, said_of: Referent) -> bool:
        """As in "la ritengono un'interlocutrice"."""
        takes_one = is_a(infinitive(self._text.word(verb.main)), "verbs_with_predicates")
        return takes_one and not phrase.preposition and any(at in said_of.objects for at in verb.objects)

    def _is_predicate(self, phrase: Referent, last: Chunk | None, verb: VerbGroup | None) -> bool:
        text, is_bare = self._text, not (phrase.has_determiner or phrase.is_name)
        if phrase.preposition:
            in_role = isinstance(last, Referent) and is_a(text.word(last.head), "role_nouns")
            as_role = is_a(phrase.preposition, "role_prepositions") or (
                in_role and phrase.preposition == "di"
            )
            promoted = phrase.preposition == "a" and verb and text.word(verb.main).startswith("promoss")
            return bool(as_role or promoted) and is_bare and not text.is_closed(phrase.head)
        if isinstance(last, Adjectives) and is_a(masculine(text.word(last.stop - 1)), "naming_verbs"):
            return is_bare  # "divenuto cittadino"
        if verb is None or text.word(verb.first) in ("c'", "ci"):
            return False
        main = text.word(verb.main)
        if verb.reflexive and last is verb and is_a(infinitive(main), "verbs_with_predicates"):
            return True  # "si definisce un isolano"
        if verb.reflexive and infinitive(main) == "chiamare":
            return last is verb
        if infinitive(main) == "fare":  # "fa il medico"
            is_role = phrase.swapped or phrase.if_subject or looks_like_a_role(text.word(phrase.head))
            return last is verb and is_role and text.word(phrase.first) in ("il", "lo", "la", "l'")
        links = verb.copular and (not is_participle(main) or is_a(masculine(main), "naming_verbs"))
        follows = any(first.stop == phrase.first - 1 for first, _ in self._pending[-1:])
        is_second = follows and text.word(phrase.first).startswith("un")  # "è un socio e un amico"
        head = text.word(phrase.head)
        is_role = phrase.is_human or (
            looks_like_a_role(head) and (is_second or head.endswith(("tore", "trice")))
        )
        is_role |= is_second and is_a(masculine(head), "personal", "other")
        goes_on = isinstance(last, Link | Adjectives) and (is_bare or is_second) and is_role
        # "È lei la più brava", "è stato due volte campione"
        is_next = last is verb or (
            isinstance(last, Referent)
            and last.first == verb.stop
            and (is_a(text.word(last.head), "times", "personal_pronouns") or text.word(last.head).isdigit())
        )
        if stands_alone(head) and isinstance(
            last, Link
        ):  # "ed è l'ultima ad andarsene", but not "due libri, il primo"
            is_adjacent = any(first.stop == phrase.first for first, _ in self._pending[-1:])
            is_next = is_adjacent or text.joined(phrase.stop) in ("a", "ad")
        return links and (is_next or (goes_on and (follows or not is_a(head, "also_things"))))


def _link(text: Text, phrase: Referent, subject: Referent) -> None:
    if subject is phrase or (phrase.is_name and phrase.is_thing):
        return
    # A masculine noun may be said of a woman, but not the reverse.
    fits = subject.features.fits(
        phrase.features._replace(gender=None) if phrase.features.gender == "m" else phrase.features
    )
    if phrase.if_said_of_someone or phrase.if_subject:
        may_be_thing = phrase.features.gender != "m" and is_a(text.word(phrase.head), "also_things")
        unwritten = not subject.is_written and not may_be_thing
        phrase.swapped |= fits and (subject.swapped or unwritten)
    elif phrase.is_thing and subject.swapped and subject.features.fits(phrase.features):
        _link_unlisted(text, phrase)
    if phrase.swapped and subject.swapped and not is_a(text.word(phrase.head), "said_of_women"):
        subject.features = subject.features.completed(phrase.features._replace(plural=None))
    if phrase.swapped and not subject.swapped:
        _spread(text, phrase, subject)


def _spread(text: Text, phrase: Referent, subject: Referent) -> None:
    """The predicate changes gender, so its subject must be able to."""
    noun = text.word(subject.head)
    is_bare = not (subject.has_determiner or text.is_closed(subject.head))
    is_ranked = stands_alone(noun) or stands_alone(text.word(subject.head - 1))
    if not subject.is_written or subject.if_subject or noun == "chi":
        subject.swapped = True
    elif not (phrase.mentions or phrase.agreeing):
        return
    elif subject.is_name or (is_bare and text.is_capitalised(subject.head)):
        is_surname = noun.endswith("i") and subject.stop == subject.head + 1
        subject.swapped, subject.doubtful = True, not is_surname
    elif masculine(noun) in ("questo", "quello"):
        subject.swapped = True
        subject.agreeing.append(subject.head)
    elif phrase.has_determiner and is_adjective(noun) and is_ranked:
        subject.swapped = True  # "l'ultima arrivata è una ragazza"
        subject.agreeing.append(subject.head)
    elif not phrase.has_determiner and not is_a(noun, "fixed_gender", "pronouns"):
        phrase.doubtful = True


def _link_unlisted(text: Text, phrase: Referent) -> None:
    """A noun that the lexicon lacks follows its subject if its ending is regular: "è una liutaia"."""
    head = text.word(phrase.head)
    if is_a(head, "fixed_gender", "times"):
        return
    compared = text.word(phrase.head - 1) in ("più", "meno")
    alone = compared or stands_alone(head)
    shows_gender = (is_adjective(head) or head in ("quello", "quella")) and features_of(head).fits(
        phrase.features
    )
    describes = is_a(masculine(head), "personal", "other") or head[:-1].endswith(("an", "iv", "uos"))
    is_bare = not (phrase.has_determiner or phrase.preposition or text.is_closed(phrase.head))
    is_one_who = head in ("uno", "una") and text.joined(phrase.stop) == "che"
    if is_one_who or (is_bare and head[-1] in "oa" and may_be_adjective(head)):
        shows_gender = describes = True
    is_loan = head[-1] not in "aeiouàèéìòù" and head.endswith(("er", "or", "ist", "ant"))
    if alone or is_loan or looks_like_a_role(head) or (shows_gender and describes and not phrase.preposition):
        phrase.swapped = True
        phrase.agreeing += [phrase.head] if shows_gender or looks_like_a_role(head) else []


def _is_unknown_role(text: Text, phrase: Referent, subject: Referent) -> bool:
    """With no article, a predicate that shows its subject's gender is a role as a rule: "è sguattera"."""
    head = text.word(phrase.head)
    is_other = phrase.is_human or phrase.preposition or is_determined(text, phrase)
    shows_gender = head[-1] in "oa" and subject.features.fits(phrase.features)
    return shows_gender and not is_other and not is_a(head, "fixed_gender", "times", "plain")


def _link_partitive(text: Text, phrase: Referent, last: Referent, is_said_of_person: bool) -> None:
    """In "uno dei miei fratelli" the pronoun has the noun's gender."""
    head = text.word(last.head)
    is_one = head[:-1] in _ONE_OF or stands_alone(head) or text.word(last.head - 1) in ("più", "meno")
    if not (is_one and phrase.preposition == "di" and phrase.features.plural):
        return
    if is_said_of_person:
        _link_peers(text, phrase)
    if phrase.swapped or phrase.if_subject:
        phrase.swapped = last.swapped = True
        last.agreeing += [last.head] * _shows_gender(head)


def _link_peers(text: Text, phrase: Referent) -> None:
    """Those whom a person is one of: "una delle prime", "tra i più stimati", "tra i fondatori"."""
    head = text.word(phrase.head)
    compared = text.word(phrase.head - 1) in ("più", "meno")
    is_role = head.endswith(("tori", "trici")) and looks_like_a_role(head[:-1] + "e")
    if phrase.is_human:
        phrase.swapped |= phrase.if_subject
    elif compared or is_role or stands_alone(head):
        phrase.swapped = True
        phrase.agreeing += [phrase.head] * _shows_gender(head)


def _shows_gender(word: str) -> bool:
    return not (is_plain_adjective(word) or is_a(word[:-1] + "e", "plain"))


def gather_leftovers(text: Text, chunks: Sequence[Chunk], unwritten: list[Referent]) -> None:
    """Swap the words that have a person's gender and that nothing accounts for, or half a swap would result.

    `unwritten` are the dropped subjects, but for the speaker and the listener.
    """
    people: dict[int, list[Referent]] = {}  # by the sentences that show them
    for person in (p for p in (*chunks, *unwritten) if isinstance(p, Referent) and p.swapped):
        places = [person.head] * person.is_written + person.agreeing + person.objects + person.datives
        for sentence in {text.sentences[at] for at in places}:
            people.setdefault(sentence, []).append(person)

    def near(phrase: Referent, at: int) -> list[Referent]:
        return [
            person for person in people.get(text.sentences[at], ()) if person.features.fits(phrase.features)
        ]

    for before, last, phrase in zip([None, *chunks], chunks, chunks[1:], strict=False):
        if not isinstance(phrase, Referent) or phrase.swapped or phrase.is_name or phrase.is_absolute:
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


def _is_said_of_someone(text: Text, phrase: Referent, last: Chunk, before: Chunk | None) -> bool:
    """Of a phrase that was taken for a thing."""
    head = text.word(phrase.head)
    if phrase.is_subject or text.is_closed(phrase.head):
        return False
    if isinstance(last, VerbGroup):
        return not phrase.has_determiner and _completes_verb(text, phrase, last)
    if phrase.preposition or not isinstance(last, Link) or last.kind not in (",", "and", ";"):
        return False
    goes_on = isinstance(before, Referent) and before.swapped and before.features.fits(phrase.features)
    if phrase.has_determiner:  # "un pompiere, il primo a entrare"
        return goes_on and stands_alone(head) and text.joined(phrase.stop) in ("a", "ad")
    if goes_on and not phrase.features.plural and (phrase.is_human or looks_like_a_role(head)):
        return True  # "illustratore e grafico"
    if phrase.is_human:  # ", ormai anziano"
        return not (goes_on or is_a(head, "also_things"))
    return _is_adjective(text, phrase)


def _completes_verb(text: Text, phrase: Referent, verb: VerbGroup) -> bool:
    """As in "ne va fierissimo", "rispose secca" and "passa per duro"."""
    if phrase.preposition:
        passes = verb.reflexive or infinitive(text.word(verb.main)) == "passare"
        return (
            passes and phrase.preposition == "per" and is_listed_adjective(masculine(text.word(phrase.head)))
        )
    is_verb = not text.pause(verb.first) or is_surely_finite(text.word(verb.inflected))
    return is_verb and _is_adjective(text, phrase)


def _is_adjective(text: Text, phrase: Referent) -> bool:
    word = text.word(phrase.head)
    simple = re.sub("h?issim(?=.$)", "", word)
    is_other = is_a(simple, "adverbial", "rather_nouns") or is_a(simple[:-1] + "e", "plain")
    # In "ha piena fiducia" and "rende chiara la regola" it goes with what follows.
    has_noun = opens_noun_phrase(text, phrase.stop) or (
        bool(text.joined(phrase.stop)) and not text.is_closed(phrase.stop)
    )
    is_known = simple != word or is_listed_adjective(masculine(word))
    return is_known and word[-1] in "oa" and not (is_other or has_noun)
