"""Whom or what a passage speaks of, and which of them a later word can be said of."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from unslant.debias.people.matcher import Mention
from unslant.italian.lexicon import Features, WordClass, is_a
from unslant.italian.morphology import features_of, masculine
from unslant.italian.phrases import NounPhrase
from unslant.italian.text import Text

_MEMORY = 12  # how many phrases back an antecedent is looked for


@dataclass(eq=False)
class Referent(NounPhrase):
    """A noun phrase, or a subject that is not written. Its `agreeing` grows to hold far words too."""

    mentions: list[Mention] = field(default_factory=list)
    objects: list[int] = field(default_factory=list)  # pronouns that stand for it: "lo", "la"
    datives: list[int] = field(default_factory=list)  # "gli", "le"
    swapped: bool = False  # it names a group, so it changes
    if_said_of_someone: bool = False  # it names a group only as a person's predicate
    if_subject: bool = False  # or as a subject
    if_alone: bool = False  # a pronoun with no antecedent: it is a person if the passage shows no other
    if_named: bool = False  # and only if the passage names one too
    is_subject: bool = False
    is_absolute: bool = False  # it belongs to the participle before it: "finita la scuola"
    doubtful: bool = False  # it cannot change gender safely

    @property
    def is_written(self) -> bool:
        return self.head >= 0

    @property
    def is_human(self) -> bool:
        return self.swapped or self.if_said_of_someone or self.if_subject

    @property
    def is_thing(self) -> bool:
        """Whether it is a thing, or a person whom the lexicon does not know."""
        return self.is_written and not self.swapped


class Memory:
    """What a reader has in mind at a point of the passage. Lists run from the nearest."""

    def __init__(self) -> None:
        self.recent: deque[Referent] = deque(maxlen=_MEMORY)
        self.subjects: deque[Referent] = deque(maxlen=_MEMORY)
        self.chain: list[Referent] = []  # the last phrase, and those that it hangs from by a preposition
        self.waiting: list[Referent] = []  # those of this clause whose verb has not come, from the first
        self.unwritten: list[Referent] = []  # dropped and joint subjects
        self.speaker, self.listener = self.invent(Features(None, False)), self.invent(Features(None, False))

    @property
    def topic(self) -> Referent | None:
        """What the clause is about, before its verb."""
        return next(iter(self.waiting), None)

    def invent(self, features: Features) -> Referent:
        self.unwritten.append(referent := Referent(features=features))
        return referent

    def introduce(self, features: Features) -> Referent:
        """Add someone who is first met as an object pronoun: "La polizia l'ha fermato"."""
        self.subjects.appendleft(referent := self.invent(features))
        referent.if_alone = True
        return referent

    def is_in_conversation(self, referent: Referent) -> bool:
        return referent in (self.speaker, self.listener)


def fitting(text: Text, words: list[int], candidates: Iterable[Referent | None]) -> list[Referent]:
    """The candidates that agree with some adjectives or participles."""
    features = features_of(text.word(words[0]))
    return [each for each in dict.fromkeys(candidates) if each and each.features.fits(features)]


def choose(text: Text, words: list[int], candidates: Iterable[Referent | None]) -> Referent | None:
    """The first that agrees; or the first person that does, for words that are said of people."""
    found = fitting(text, words, candidates)
    if any_in(text, words, "personal", "states", "postures"):
        found.sort(key=lambda each: not (each.swapped or (each.agreeing and not each.is_written)))
    return next(iter(found), None)


def any_in(text: Text, words: list[int], *classes: WordClass) -> bool:
    return any(is_a(masculine(text.word(at)), *classes) for at in words)


def suit_a_person(text: Text, words: list[int]) -> bool:
    is_superlative = text.word(words[0])[:-1].endswith("issim")
    return is_superlative or any_in(
        text, words, "personal", "states", "postures", "often_personal", "circumstances"
    )
