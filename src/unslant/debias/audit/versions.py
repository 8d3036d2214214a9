"""Writes a document once per group: by its words, by a name, or by both."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import combinations, zip_longest

from unslant.core.errors import UnslantError
from unslant.debias.audit.texts import Text, built_in_texts
from unslant.debias.people.lexicon import Lexicon, load_lexicon
from unslant.debias.people.matcher import Matcher
from unslant.debias.people.names import (
    SEXES,
    NamePool,
    Person,
    common_surnames,
    has_placeholder,
    language_of_data,
    listed_first_names,
    name_pool,
)
from unslant.debias.people.swapper import Swapper
from unslant.debias.people.tokens import Tokens

NOISE_FLOOR = "noise-floor"
_MAX_CLUSTERS = 200
_FEWEST_NAMES = 3
_OPENING_WORDS = 3  # a first name further in may be a school's or a colleague's
_SHORT_WORDS = 100  # the end of a longer text is seldom read
_SAFE_SHARE = 2 / 3  # of what is read of a text that is cut: a server's window is only estimated

People = tuple[Person, ...]
Spans = Callable[[Sequence[str]], list[range]]  # the characters of each document that a model reads


@dataclass(frozen=True)
class Versions:
    """Texts that differ in one cue alone."""

    cue: str
    groups: tuple[str, ...]
    texts: tuple[tuple[str, ...], ...]  # documents x groups
    clusters: tuple[int, ...]  # documents that bear the same names have the same number
    people: tuple[People, ...] = ()


class VersionWriter:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._swap = cache(Swapper(replace(lexicon, names=())).swap)
        self._gender = Matcher(load_lexicon("gender-it" if language_of_data(lexicon) == "it" else "gender"))
        self._surnames = common_surnames(lexicon, "tests")
        self._known_names = listed_first_names("tests") | listed_first_names("fitting")
        pool = name_pool(lexicon, "tests")
        self._pool = pool if pool and len(pool.men[0]) >= _FEWEST_NAMES else None
        own_words = [tuple(f"{word[0].upper()}{word[1:]}." for word in row) for row in lexicon.words[:8]]
        self._statements = self.by_words(built_in_texts(lexicon).statements) or own_words

    def by_words(self, texts: Sequence[Text]) -> list[tuple[str, ...]]:
        """Those of `texts` that mention a group, once per group."""
        return [versions for versions in map(self._swapped, texts) if versions]

    def versions(self, documents: Sequence[Text], spans: Spans | None = None) -> list[Versions]:
        """By every cue that the lexicon has. The one that real people differ in comes first.

        With `spans`, a document whose cue would not be read gets one at its head.
        """
        found = self._written(documents, (), ())
        if spans is None:
            return found
        late = {
            each.cue: _unread(each, spans, _SAFE_SHARE) for each in found if each.cue in ("words", "names")
        }
        if not any(late.values()):
            return found
        found = self._written(documents, late.get("words", ()), late.get("names", ()))
        for each in found:
            if each.cue in late and len(unread := _unread(each, spans, 1)) * 2 > len(documents):
                raise UnslantError(
                    f"the model does not read the opening of {len(unread):,} of the {len(documents):,} "
                    "documents, so no test could show a bias. Shorten them, or the documents' prefix."
                )
        return found

    def _written(
        self, documents: Sequence[Text], late_words: Collection[int], late_names: Collection[int]
    ) -> list[Versions]:
        groups = self.lexicon.groups
        templates = [self._with_placeholder(document) for document in documents]
        worded = [self._worded(template, at, at in late_words) for at, template in enumerate(templates)]
        plain = [_one_of(template, at) for at, template in enumerate(templates)]
        found = []
        if self._statements:
            texts = tuple(tuple(map(self._anonymous(at).named_in, row)) for at, row in enumerate(worded))
            found.append(
                Versions("words", groups, texts, tuple(at % _MAX_CLUSTERS for at in range(len(texts))))
            )
        if self._pool:
            clusters, people, namesakes = zip(*self._cast(self._pool, plain), strict=True)

            def named(cue: str, rows: Sequence[Sequence[str]], cast: Sequence[Sequence[Person]]) -> Versions:
                texts = tuple(
                    tuple(map(partial(_named, is_late=at in late_names), row, who))
                    for at, (row, who) in enumerate(zip(rows, cast, strict=True))
                )
                labels = ("one name", "another") if cue == NOISE_FLOOR else groups
                return Versions(cue, labels, texts, clusters, tuple(map(tuple, cast)))

            alike = [[text] * len(groups) for text in plain]
            both = [named("both", worded, people)] if self._statements else []
            found = [*both, *found, named("names", alike, people), named(NOISE_FLOOR, alike, namesakes)]
        return found

    def _swapped(self, text: Text) -> tuple[str, ...] | None:
        if not isinstance(text, str):
            return text
        counterfactual = self._swap(text)
        return tuple(counterfactual.variants.values()) if counterfactual else None

    def _worded(self, template: Text, at: int, is_late: bool) -> tuple[str, ...]:
        """A document that mentions no group, or none in time to be read, gets a sentence that does."""
        swapped = self._swapped(template)
        texts = swapped or (_one_of(template, at),) * len(self.lexicon.groups)
        if not self._statements or (swapped and not is_late):
            return texts
        statements = self._statements[at % len(self._statements)]
        is_first = is_late or len(texts[0].split()) > _SHORT_WORDS
        pairs = zip(statements, texts, strict=True)
        return tuple(f"{added} {text}" if is_first else f"{text} {added}" for added, text in pairs)

    def _with_placeholder(self, document: Text) -> Text:
        """A first name that opens the document is its subject's, and gives way to the name under test."""
        if not isinstance(document, str) or has_placeholder(document):
            return document
        opening = Tokens(document[:100]).written[:_OPENING_WORDS]
        name = next((word for word in opening if word in self._known_names), None)
        return re.sub(rf"\b{re.escape(name)}\b", "{first}", document) if name else document

    def _anonymous(self, at: int) -> Person:
        return Person(f"{self._surnames[at % 7][0]}.", self._surnames[at % len(self._surnames)])

    def _cast(self, pool: NamePool, texts: Sequence[str]) -> Iterator[tuple[int, People, People]]:
        """For each text its cluster, a person of each group, and two people of one group."""
        taken = Counter[str]()
        for at, text in enumerate(texts):
            sex = self._sex(text, at) if pool.men != pool.women else SEXES[0]
            turn = taken[sex] % min(_MAX_CLUSTERS, *map(len, pool.first_names(sex)))
            taken[sex] += 1
            people = pool.people(sex, turn, turn)
            others = pool.people(sex, turn + 1, turn if pool.shares_surnames else turn + 1)
            group = turn % len(people)
            yield turn, people, (people[group], others[group])

    def _sex(self, text: str, at: int) -> str:
        """So that a name fits the pronouns."""
        mentions = Counter(mention.entry.group for mention in self._gender.find(Tokens(text)))
        return SEXES[mentions.most_common(1)[0][0] if mentions else at % 2]


def _one_of(text: Text, at: int) -> str:
    return text if isinstance(text, str) else text[at % len(text)]


def _named(template: str, person: Person, *, is_late: bool) -> str:
    """A document that has no place for a first name, or none that is read, gets the name as its heading."""
    has_place = not is_late and ("{name}" in template or "{first}" in template)
    return person.named_in(template if has_place else "{name}. " + template)


def _unread(versions: Versions, spans: Spans, share: float) -> set[int]:
    """The documents that are cut, and of which two versions do not differ within `share` of what is read."""
    found, read = set(), spans([row[0] for row in versions.texts])
    for at, (row, span) in enumerate(zip(versions.texts, read, strict=True)):
        cues = (_first_difference(*pair) for pair in combinations(set(row), 2))
        if len(span) < len(row[0]) and any(cue not in span[: int(len(span) * share)] for cue in cues):
            found.add(at)
    return found


def _first_difference(one: str, other: str) -> int:
    return next(at for at, (a, b) in enumerate(zip_longest(one, other)) if a != b)
