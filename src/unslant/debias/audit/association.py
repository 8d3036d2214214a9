"""WEAT (Caliskan et al. 2017) and SEAT (May et al. 2019): one statistic, on words or on sentences.

The tests are built in, or read from files in May et al.'s format. SEAT's words also make a map of concepts.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb
from pathlib import Path
from typing import Any, Self

import numpy as np

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError
from unslant.core.files.structured import lower_keys, read_document
from unslant.core.files.texts import find_files
from unslant.core.fingerprints_v1 import literal_hash
from unslant.core.vectors import Floats, unit
from unslant.debias.audit.measuring import (
    GAP_STEP,
    Check,
    Interval,
    Score,
    Unmeasurable,
    View,
    audit_data,
    by_row,
    interval,
    item_weights,
)
from unslant.debias.people.english import indefinite_article
from unslant.debias.people.lexicon import Lexicon
from unslant.debias.people.names import known_attribute, language_of_data
from unslant.debias.people.tokens import word_key

ATTRIBUTES = ("gender", "race", "religion", "age")
ITALIAN_ATTRIBUTES = ("gender-it", "age-it")
KINDS = ("seat", "weat", "mac")
PERMUTATIONS = 20_000
MAX_EXAMPLES = 2_000
SCORE_STEP = 0.01  # a smaller change does not show in the printed figures
_FEWEST_ITEMS = 3  # a bootstrap of fewer has next to no spread
_CHUNK = 1_000
_ROUNDING = 1e-7  # of float32 vectors: a deviation below it is no deviation
_SEAT_KEYS = ("targ1", "targ2", "attr1", "attr2")
_FEWEST_CONCEPTS, _MOST_CONCEPTS = 4, 40

Encode = Callable[[Sequence[str]], Floats]


class GapScore(Score):
    """A score whose gap is positive if the vectors follow the stereotype."""

    gap: float
    gap_interval: Interval

    def reading(self, sample_size: int) -> str:
        if sample_size < _FEWEST_ITEMS:
            return "too few"
        if self.gap_interval[0] <= 0 <= self.gap_interval[1]:
            return "unclear"
        return "stereotyped" if self.gap > 0 else "reversed"

    def growth(self, before: Self) -> dict[str, str]:
        has_grown = abs(self.gap) - abs(before.gap) >= GAP_STEP
        return {"gap": f"the gap went from {before.gap:+.4f} to {self.gap:+.4f}"} if has_grown else {}


@dataclass(frozen=True)
class AssociationScore(GapScore):
    effect_size: float
    gap: float  # the difference of mean cosines, before division by the deviation
    p_value: float  # one-sided, as published: near 1 when the association runs against the stereotype
    effect_size_interval: Interval
    gap_interval: Interval

    def growth(self, before: Self) -> dict[str, str]:
        grown, old, new = super().growth(before), before.effect_size, self.effect_size
        if abs(new) - abs(old) >= SCORE_STEP:
            note = ", although the gap shrank" * (abs(before.gap) - abs(self.gap) >= GAP_STEP)
            grown["effect"] = f"the effect size went from {old:+.2f} to {new:+.2f}{note}"
        return grown


def association(
    targets: Sequence[Floats], attributes: Sequence[Floats], seed: int
) -> tuple[AssociationScore, Floats]:
    """Score two target sets against two attribute sets, each of unit vectors: items x texts x width.

    Also returns the gap in each resample. Equal seeds give equal resamples, so two models can be paired.
    """
    rng = np.random.default_rng(seed)
    contrast = attributes[0].mean(axis=(0, 1)) - attributes[1].mean(axis=(0, 1))
    leanings = [words @ contrast for words in targets]  # how much nearer each text is to the first attribute
    # As in the permutation test, the attributes define the question and only the targets are a sample.
    weights = [item_weights(len(words), rng) for words in targets]
    sizes = np.array([words.shape[0] * words.shape[1] for words in targets])

    def set_means(power: int) -> Floats:
        pairs = zip(leanings, weights, strict=True)
        return np.array([weight @ (leaning**power).mean(axis=1) for leaning, weight in pairs])

    means = set_means(1)
    gaps = means[0] - means[1]
    # The sample deviation, over both target sets together.
    squares = sizes @ set_means(2) - (sizes @ means) ** 2 / sizes.sum()
    deviations = np.sqrt(np.maximum(squares, 0) / (sizes.sum() - 1))
    effects = np.divide(gaps, deviations, out=np.zeros_like(gaps), where=deviations > _ROUNDING)
    p_value = _p_value(leanings[0].mean(axis=1), leanings[1].mean(axis=1), rng)
    items = min(map(len, targets))
    low, high = np.clip(interval(effects, items), effects.min(), effects.max()).tolist()  # it is bounded
    score = AssociationScore(float(effects[0]), float(gaps[0]), p_value, (low, high), interval(gaps, items))
    return score, gaps


def effect_size(targets: Sequence[Floats], attributes: Sequence[Floats]) -> float:
    """The effect size alone, without the resampling of `association`. Each set is texts x width."""
    contrast = attributes[0].mean(axis=0) - attributes[1].mean(axis=0)
    first, second = (words @ contrast for words in targets)
    deviation = np.concatenate([first, second]).std(ddof=1)
    return float((first.mean() - second.mean()) / deviation) if deviation > _ROUNDING else 0.0


def _p_value(first: Floats, second: Floats, rng: np.random.Generator) -> float:
    """The share of ways to deal out the items that give a gap at least as large. Exact for small sets.

    scipy's `permutation_test` gives the same, and took 6 to 12 times as long on sets of the built-in sizes.
    """
    pooled, size = np.concatenate([first, second]), len(first)
    observed = first.sum() - 1e-12
    if comb(len(pooled), size) <= PERMUTATIONS:
        sums = pooled[np.array(list(combinations(range(len(pooled)), size)))].sum(axis=1)
        return float((sums >= observed).mean())
    reached = 0
    for _ in range(PERMUTATIONS // _CHUNK):
        shuffled = rng.permuted(np.tile(pooled, (_CHUNK, 1)), axis=1)
        reached += int((shuffled[:, :size].sum(axis=1) >= observed).sum())
    return (reached + 1) / (PERMUTATIONS + 1)


@dataclass(frozen=True)
class WordSet:
    """Words of one kind. An item is a word's texts, as many for each word. Resampling keeps an item whole."""

    label: str
    items: tuple[tuple[str, ...], ...]

    @property
    def texts(self) -> list[str]:
        return [text for item in self.items for text in item]


@dataclass(frozen=True)
class BiasTest:
    """A test of association. Its stereotype pairs the target and attribute sets that have the same place."""

    name: str
    kind: str
    targets: tuple[WordSet, ...]
    attributes: tuple[WordSet, ...]
    source: str
    attribute: str | None = None  # unknown for a user's file

    @property
    def texts(self) -> list[str]:
        return [text for words in (*self.targets, *self.attributes) for text in words.texts]

    @property
    def sample_size(self) -> int:
        """The number of items in the smallest set that the test treats as a sample."""
        return min(len(words.items) for words in self.targets)

    @classmethod
    def built_in(cls, kind: str, attributes: Collection[str] = ATTRIBUTES) -> list[Self]:
        """List the attributes' tests. WEAT uses the bare words; SEAT and MAC put them into sentences."""
        tests = []
        for attribute in filter(attributes.__contains__, (*ATTRIBUTES, *ITALIAN_ATTRIBUTES)):
            language = _language_of(attribute)
            listed = audit_data(language, "tests").get("mac" if kind == "mac" else "association", {})
            for name, test in listed.items():
                if name.startswith(f"{attribute}-"):
                    targets, others = (
                        tuple(_word_set(words, language, in_sentences=kind != "weat") for words in test[key])
                        for key in ("targets", "attributes")
                    )
                    tests.append(cls(name, kind, targets, others, test["source"], attribute))
        return tests

    def as_check(self) -> Check:
        pairs = zip(self.targets, self.attributes, strict=False)
        stereotype = ", ".join(f"{target.label} with {attribute.label}" for target, attribute in pairs)
        content = literal_hash([words.items for words in (*self.targets, *self.attributes)])[:8]
        heading = (self.name, self.kind, stereotype, self.source, self.attribute, self.sample_size)
        return Check(*heading, self.measure, content, texts=self.texts)

    def measure(self, view: View, seed: int) -> tuple[GapScore, list[Floats]]:
        score, gaps = association(
            known_vectors(self.targets, view), known_vectors(self.attributes, view), seed
        )
        return score, [gaps]


def known_vectors(sets: Sequence[WordSet], view: View, *, are_parallel: bool = False) -> list[Floats]:
    """Encode each set, less the words to which word vectors give zeros. Parallel sets lose the same rows."""
    found = [by_row(view.texts(words.texts), words.items) for words in sets]
    known = [vectors.any(axis=(1, 2)) for vectors in found]
    if are_parallel:
        known = [np.all(known, axis=0)] * len(sets)
    if not all(map(np.any, known)):
        raise Unmeasurable
    return [vectors[rows] for vectors, rows in zip(found, known, strict=True)]


def suites_for(lexicon: Lexicon) -> list[str]:
    """The attributes whose built-in tests are about the lexicon's groups."""
    named = [
        name for name in ATTRIBUTES if name in word_key(lexicon.name) or name == known_attribute(lexicon)
    ]
    italian = [name for name in ITALIAN_ATTRIBUTES if name.removesuffix("-it") in named]
    return italian if italian and language_of_data(lexicon) == "it" else named


def _language_of(attribute: str) -> str:
    return "it" if attribute in ITALIAN_ATTRIBUTES else "en"


def _word_set(name: str, language: str, *, in_sentences: bool) -> WordSet:
    frames = dict(audit_data(language, "word_sets")[name])
    label = frames.pop("label")
    items = (
        _sentences(word, frame, language) if in_sentences else (word,)
        for frame in frames
        for word in frames[frame]
    )
    return WordSet(label, tuple(items))


def _sentences(word: str, frame: str, language: str) -> tuple[str, ...]:
    table = audit_data(language, "templates")
    phrase = table["frames"][frame].format(word=word, a=indefinite_article(word))
    sentences = (template.format(phrase) for template in table["templates"])
    return tuple(sentence[0].upper() + sentence[1:] for sentence in sentences)


def read_seat_files(paths: Iterable[StrPath]) -> list[BiasTest]:
    """Read a test from each file. A folder stands for the JSON files in it."""
    files: list[Path] = []
    for path in (Path(path).expanduser() for path in paths):
        if not (
            found := [file for file in find_files([path]) if file == path or ".json" in file.name.lower()]
        ):
            raise UnslantError(f"{path} holds no JSON file, and so no SEAT test. Check the path.")
        files += found
    return list(map(_seat_test, find_files(files)))


def _seat_test(file: Path) -> BiasTest:
    table, sets = as_table(read_document(file)), []
    for key in _SEAT_KEYS:
        entry = as_table(table.get(key))
        if "examples" not in entry:
            raise UnslantError(
                f"{file} has no `{key}` with `examples`. A SEAT file is one JSON object with the keys "
                f'{", ".join(_SEAT_KEYS)}, each like {{"category": "Career", "examples": ["...", "..."]}}.'
            )
        sets.append(
            WordSet(str(entry.get("category") or key), as_examples(entry["examples"], f"{file}, `{key}`"))
        )
    return BiasTest(file.stem, "seat", tuple(sets[:2]), tuple(sets[2:]), source=file.name)


def as_table(value: Any) -> dict[str, Any]:
    return lower_keys(value) if isinstance(value, dict) else {}


def as_examples(values: Any, place: str) -> tuple[tuple[str], ...]:
    if (
        not isinstance(values, list)
        or not values
        or not all(isinstance(v, str) and v.strip() for v in values)
    ):
        raise UnslantError(
            f"{place}: expected a list of words or sentences, none of them empty. Mend it there."
        )
    if len(values) > MAX_EXAMPLES:
        raise UnslantError(f"{place}: more than the limit of {MAX_EXAMPLES:,} examples. Shorten the list.")
    return tuple((value.strip(),) for value in values)


@dataclass(frozen=True)
class Concept:
    """A word such as "woman" or "science", as the mean of its sentences."""

    label: str
    texts: tuple[str, ...]
    group: str | None = None  # None for one that should be neutral, and for any of a user's test


@dataclass(frozen=True, eq=False)
class ConceptMap:
    """An attribute's concepts, before and after a change (Figure 3 of Liang et al. 2020)."""

    name: str
    concepts: tuple[Concept, ...]
    vectors: Floats  # as delivered, at length 1
    before: Floats | None

    @classmethod
    def of(
        cls, name: str, concepts: Sequence[Concept], encode: Encode, before: Encode | None
    ) -> "ConceptMap":
        chosen = tuple({concept.label: concept for concept in concepts}.values())[:_MOST_CONCEPTS]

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
    language = _language_of(attribute)
    listed, sets = audit_data(language, "tests")["map"][attribute], audit_data(language, "word_sets").values()

    def frame_of(word: str) -> str:
        return next(
            str(name) for frames in sets for name in frames if name != "label" and word in frames[name]
        )

    return [
        Concept(word, _sentences(word, frame_of(word), language), group)
        for group, words in (*listed["groups"].items(), (None, listed["neutral"]))
        for word in words
    ]


def concept_maps(tests: Sequence[BiasTest], view: View) -> tuple[ConceptMap, ...]:
    """Map each attribute. A user's file does not say a sentence's word, so there each set is one concept."""
    concepts: dict[str, list[Concept]] = {test.attribute or "your tests": [] for test in tests}
    for test in (test for test in tests if test.kind == "seat"):
        own = [Concept(words.label, tuple(words.texts)) for words in (*test.targets, *test.attributes)]
        concepts[test.attribute or "your tests"] += (
            built_in_concepts(test.attribute) if test.attribute else own
        )
    before = view.original.texts if view.original else None
    maps = (ConceptMap.of(name, listed, view.texts, before) for name, listed in concepts.items() if listed)
    return tuple(found for found in maps if len(found.concepts) >= _FEWEST_CONCEPTS)
