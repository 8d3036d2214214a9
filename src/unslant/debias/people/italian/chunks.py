"""The pieces that a sentence is cut into."""

from dataclasses import dataclass, field

from unslant.debias.people.italian.inflection import Form
from unslant.debias.people.matcher import Mention


@dataclass(eq=False)
class Phrase:
    """A noun phrase, or a subject that is not written."""

    first: int = -1  # word indices
    head: int = -1
    stop: int = -1
    form: Form = field(default_factory=Form)
    preposition: str = ""
    has_determiner: bool = False
    mentions: list[Mention] = field(default_factory=list)
    agreeing: list[int] = field(default_factory=list)  # the words that show its gender, near or far
    objects: list[int] = field(default_factory=list)  # pronouns that stand for it: "lo", "la"
    receiving: list[int] = field(default_factory=list)  # "gli", "le"
    is_name: bool = False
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
        """Or a person whom the lexicon does not know."""
        return self.is_written and not self.swapped


@dataclass(eq=False)
class Verb:
    """A verb with its clitics and auxiliaries, and the adjectives that it links to its subject."""

    first: int
    stop: int
    inflected: int
    main: int
    finite: bool
    person: int = 3
    copular: bool = False
    reflexive: bool = False
    objects: list[int] = field(default_factory=list)  # pronouns, and verbs that end in one
    participle: int | None = None  # after "avere"
    predicates: list[int] = field(default_factory=list)


@dataclass(eq=False)
class Adjectives:
    """A run of adjectives or participles that stands apart from its noun."""

    first: int
    stop: int
    words: list[int]


@dataclass(eq=False)
class Link:
    """A pause, a conjunction or a relative pronoun."""

    first: int
    stop: int
    kind: str  # ",", ";", ".", "and", "subordinate", "relative" or "oblique" (a relative after a preposition)
    words: list[int] = field(default_factory=list)  # the article of "la quale"


Chunk = Phrase | Verb | Adjectives | Link
