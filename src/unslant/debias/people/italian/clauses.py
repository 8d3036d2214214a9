"""Follows the clauses of a passage, to know the subject of each verb."""

from collections import deque
from dataclasses import dataclass, field
from itertools import takewhile

from unslant.debias.people.italian.chunks import Chunk, Link, Phrase, Verb
from unslant.debias.people.italian.inflection import FEMININE, MASCULINE, Form
from unslant.debias.people.italian.text import Text
from unslant.debias.people.italian.words import is_in

MEMORY = 12  # how many phrases back an antecedent is looked for
_INDEFINITE = ("nessuno", "qualcuno", "ognuno", "chiunque")


@dataclass
class Clause:
    kind: str = "main"  # or the kind of the link that opened it
    nominals: list[Phrase] = field(default_factory=list)  # those that may be the next verb's subject
    antecedents: list[Phrase] = field(default_factory=list)  # of a relative clause, nearest first
    appositions: list[Phrase] = field(default_factory=list)  # "Oratore efficace, si è battuto"
    verb: Verb | None = None
    subject: Phrase | None = None
    dropped: bool = False


class Clauses:
    def __init__(self, text: Text) -> None:
        self._text = text
        self._stack = [Clause()]
        self._separated = False  # by a comma or a conjunction, from the last finite verb
        self.recent: deque[Phrase] = deque(maxlen=MEMORY)  # nearest first, as are the next two
        self.subjects: deque[Phrase] = deque(maxlen=MEMORY)
        self.chain: list[Phrase] = []  # the last phrase, and those that it hangs from by a preposition
        self.unwritten: list[Phrase] = []  # dropped and joint subjects

    @property
    def current(self) -> Clause:
        return self._stack[-1]

    @property
    def awaits_main_clause(self) -> bool:
        return self._stack[0].verb is None

    def invent(self, form: Form) -> Phrase:
        self.unwritten.append(phrase := Phrase(form=form))
        return phrase

    def introduce(self, form: Form) -> Phrase:
        """Someone who is first met as an object pronoun: "La polizia l'ha fermato"."""
        self.subjects.appendleft(phrase := self.invent(form))
        phrase.if_alone = True
        return phrase

    def add_link(self, link: Link, last: Chunk | None) -> None:
        if link.kind in (".", ";"):
            self._stack, self.chain, self._separated = [Clause()], [], False
        elif link.kind in (",", "and"):
            if (
                link.kind == ","
                and len(self._stack) > 1
                and self.current.verb
                and self._stack[-2].verb is None
            ):
                self._stack.pop()
            self._separated = True
            if link.kind == "and" and self.current.verb:
                self.current.nominals = []
        else:
            is_relative = link.kind == "relative" and bool(self.chain) and not isinstance(last, Verb)
            kind = link.kind if is_relative or link.kind == "oblique" else "subordinate"
            self._stack = [
                *self._stack[-MEMORY:],
                Clause(kind, antecedents=self.chain if is_relative else []),
            ]
            self._separated = False

    def add_phrase(self, phrase: Phrase, last: Chunk | None) -> None:
        text, clause = self._text, self.current
        before = self.recent[0] if self.recent else None
        listed = isinstance(last, Link) and last.kind == "and" and before and before.stop == last.first
        if before and listed and clause.verb is None and not phrase.preposition:
            phrase.preposition = before.preposition  # "la casa di Anna e Marco"
        self.chain = (
            [phrase, *self.chain[:3]] if phrase.preposition and isinstance(last, Phrase) else [phrase]
        )
        self.recent.appendleft(phrase)
        is_object = (clause.verb and not self._separated) or isinstance(last, Verb)
        is_aside = text.pause(phrase.first) == text.pause(phrase.stop) == "," and not phrase.is_human
        is_bare = phrase.is_thing and not (phrase.has_determiner or phrase.is_name)
        hangs = isinstance(last, Phrase) and text.word(last.head) != "volte"  # but "due volte campione"
        stray = is_bare and (is_aside or hangs)
        if text.can_be_subject(phrase) and not (is_object or stray or phrase.is_absolute):
            clause.nominals.append(phrase)

    def add_verb(self, verb: Verb) -> Clause:
        """The clause of a finite verb, with its subject if one is written before it."""
        clause = self.current
        if clause.verb:
            waiting = [at for at, outer in enumerate(self._stack) if outer.verb is None]
            after_and = is_in(self._text.word(verb.first - 1), "coordinators")
            if waiting and not after_and:
                nominals, self._stack = clause.nominals, self._stack[: waiting[-1] + 1]
                self.current.nominals += nominals
            else:
                # In "ha studiato legge, storia, è partita" the nouns belong to the first verb.
                listed = self._text.pause(verb.first) and len(clause.nominals) < 2
                nominals = [
                    p
                    for p in clause.nominals
                    if p.swapped
                    or self._text.word(p.head) in _INDEFINITE
                    or ((p.has_determiner or p.is_name) and not listed)
                ]
                self._stack[-1] = Clause(
                    clause.kind if after_and else "main", nominals, clause.antecedents if after_and else []
                )
            clause = self.current
        if clause is self._stack[0] and verb.person == 3:
            clause.appositions = list(takewhile(lambda p: self._is_apposed(p, verb), clause.nominals))
            rest = clause.nominals[len(clause.appositions) :]
            clause.nominals = rest or [phrase for phrase in clause.appositions if phrase.swapped][:1]
        clause.verb, clause.subject, self._separated = verb, self._subject(clause.nominals, verb), False
        clause.nominals, self.chain = [], []
        return clause

    def _is_apposed(self, phrase: Phrase, verb: Verb) -> bool:
        text = self._text
        is_bare = not (phrase.has_determiner or phrase.is_name or text.is_closed(phrase.head))
        has_comma = "," in map(text.pause, range(phrase.stop, min(verb.first + 1, phrase.stop + 40)))
        return is_bare and has_comma and not phrase.form.plural

    def _subject(self, nominals: list[Phrase], verb: Verb) -> Phrase | None:
        text = self._text
        if not nominals:
            return None
        last = nominals[-1]
        if len(nominals) > 1 and text.word(last.first - 1) in ("e", "ed"):
            apposed = len(nominals) > 2 and text.pause(last.stop) == ","
            return nominals[0] if apposed else self._joint(nominals)
        enclosed = text.pause(last.first) == "," and any(map(text.pause, range(last.stop, verb.first + 1)))
        return nominals[0] if enclosed else last

    def _joint(self, members: list[Phrase]) -> Phrase:
        """Two subjects take the feminine only as long as both are women."""
        others = {member.form.gender for member in members if not member.swapped}
        joint = self.invent(Form(None, True))
        joint.head = members[0].head
        joint.swapped = any(member.swapped for member in members) and MASCULINE not in others
        if others and FEMININE not in others:
            joint.form = Form(FEMININE, True)  # a masculine may be due to the unknown member, and stays
        return joint
