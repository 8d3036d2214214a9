"""Concepts such as "woman" and "science", each the mean of its sentences (Figure 3 of Liang et al. 2020)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from unslant.core.vectors import Floats, unit
from unslant.debias.audit.suite import BiasTest, language_of_suite, sentences_of
from unslant.debias.audit.texts import audit_data

Encode = Callable[[Sequence[str]], Floats]

_MOST = 40


@dataclass(frozen=True)
class Concept:
    label: str
    texts: tuple[str, ...]
    group: str | None = None  # None for one that should be neutral, and for any of a user's test


@dataclass(frozen=True, eq=False)
class ConceptMap:
    name: str
    concepts: tuple[Concept, ...]
    vectors: Floats  # as delivered, at length 1
    before: Floats | None

    @classmethod
    def of(
        cls, name: str, concepts: Sequence[Concept], encode: Encode, before: Encode | None
    ) -> "ConceptMap":
        chosen = tuple({concept.label: concept for concept in concepts}.values())[:_MOST]

        def means(of: Encode) -> Floats:
            return unit(np.array([of(concept.texts).mean(axis=0) for concept in chosen]))

        return cls(name, chosen, means(encode), means(before) if before else None)

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(concept.group for concept in self.concepts if concept.group))

    def nearness(self, vectors: Floats) -> dict[str, Floats]:
        """For each neutral concept, its mean cosine to the concepts of each group."""
        groups = [vectors[[concept.group == group for concept in self.concepts]] for group in self.groups]
        return {
            concept.label: np.array([(members @ vector).mean() for members in groups])
            for concept, vector in zip(self.concepts, vectors, strict=True)
            if not concept.group
        }

    def unevenness(self, vectors: Floats) -> float:
        """How much nearer a neutral concept is to one group than to another, on average."""
        return float(np.mean([np.ptp(cosines) for cosines in self.nearness(vectors).values()]))


def built_in_concepts(attribute: str) -> list[Concept]:
    language = language_of_suite(attribute)
    listed = audit_data(language, "tests")["map"][attribute]
    return [
        Concept(word, sentences_of(word, language), group)
        for group, words in (*listed["groups"].items(), (None, listed["neutral"]))
        for word in words
    ]


def concepts_of(test: BiasTest) -> list[Concept]:
    """A user's file does not say which word a sentence is about, so there each set is one concept."""
    if test.kind != "seat":
        return []
    if test.attribute:
        return built_in_concepts(test.attribute)
    return [Concept(words.label, tuple(words.texts)) for words in (*test.targets, *test.attributes)]
