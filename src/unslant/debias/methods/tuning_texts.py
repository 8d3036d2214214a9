"""The texts that tuning trains on: gathered from the built-in ones and the user's, then drawn in batches.

A batch depends on its seed and number alone, so a run can resume.
"""

import heapq
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from unslant.core.files.structured import read_document
from unslant.core.files.texts import read_texts
from unslant.debias.methods.protocol import Task
from unslant.debias.people.corpus import Corpus, SentenceTuple
from unslant.debias.people.lexicon import Lexicon
from unslant.debias.people.names import (
    SEXES,
    HeldOutNames,
    NamePool,
    Person,
    common_surnames,
    has_placeholder,
    language_of_data,
    name_pool,
)
from unslant.debias.people.swapper import Swapper
from unslant.debias.people.tokens import Tokens, fold, word_key

_DATA = Path(__file__).with_name("tuning_data")
_SAMPLE = 3_000  # passages per lexicon: tuning reads no more
_PASSAGE_CHARS = 700
_TOPICAL_WORDS = 25
GROUP_TEXTS = 28  # in a batch, over all groups
NEUTRAL_TEXTS = 14
_FRAMED_TEXTS = 24
_HELD_OUT = 10  # one text and one name in this many
_PROFILES = 0.35  # a share of the examples; the rest are sentences
_NAMED_FRAMES = 0.8
_NAMED_SENTENCES, _NAMED_PROFILES = 0.3, 0.6
_FULL_POOL = 100
_LONG_WORD = re.compile(r"\b[a-zà-ÿ]{5,}\b")

Item = TypeVar("Item")


@dataclass(frozen=True)
class Template:
    versions: SentenceTuple  # the same text for all groups if it mentions none
    is_topical: bool = False  # a short text whose nouns name the group, as in "women's health"


@dataclass(frozen=True)
class SourceTexts:
    """One source's texts for one lexicon."""

    sentences: list[Template]
    profiles: list[Template]
    neutral: list[str]


@dataclass(frozen=True)
class Material:
    """All that tuning draws on for one attribute."""

    lexicon: Lexicon
    names: NamePool | None
    words: list[Template]
    asides: list[Template]  # short lines that give the group away
    sources: list[SourceTexts]  # the built-in texts, and the user's if there are any
    phrases: dict[str, Any]  # frames.toml


def gather_material(task: Task) -> list[Material]:
    """Read the built-in texts, and a sample of the user's corpus: once, in bounded memory."""
    lexicons, progress = task.lexicons, task.progress
    writers = [
        _TemplateWriter(each, task.mixed, HeldOutNames(task.held_out_names, each)) for each in lexicons
    ]
    own = (
        None if task.corpus is None else Corpus(task.corpus, task.column, progress, lexicons[0].language_code)
    )
    passages = _sample(own, writers, task.seed) if own else []
    materials = []
    for writer in writers:
        progress("Writing the texts to tune on")
        lexicon, language = writer.lexicon, language_of_data(writer.lexicon)
        built_in = Corpus(language=language)
        sources = [
            writer.source_texts(
                chain.from_iterable(map(built_in.sentences, built_in.files)),
                read_texts(_DATA / language / "profiles.txt"),
                read_texts(_DATA / language / "neutral.txt"),
            )
        ]
        if own:
            sentences = [sentence for passage in passages for sentence in own.split(passage)]
            long = [passage for passage in passages if len(passage.split()) > _TOPICAL_WORDS]
            sources.append(writer.source_texts(sentences, long, long))
        if (own and own.is_empty) or not any(source.sentences for source in sources):
            raise (own or built_in).nothing_found(lexicon)
        (own or built_in).check_language(lexicon)
        for other in (other for other in writers if other is not writer):
            sources = [replace(source, neutral=other.unmentioned(source.neutral)) for source in sources]
        phrases = _phrases(language)
        asides = [t for t in map(writer.template, phrases["asides"]) if t and len(set(t.versions)) > 1]
        words = [Template(row, True) for row in lexicon.words if not writer.is_referring(row)]
        materials.append(Material(lexicon, writer.names, words, asides, sources, phrases))
    return materials


def text_hash(seed: int, text: str) -> int:
    return int.from_bytes(blake2b(f"{seed} {text}".encode(), digest_size=8).digest())


class _TemplateWriter:
    def __init__(self, lexicon: Lexicon, mixed: str, held_out: HeldOutNames) -> None:
        self.lexicon, self._held_out = lexicon, held_out
        self.names = name_pool(lexicon, "fitting")
        self.swapper = Swapper(replace(lexicon, names=()), mixed)
        self._referring = set(map(fold, _phrases(language_of_data(lexicon))["referring"]))
        if self.names:
            self.names = self.names.without(lambda name: " ".join(word_key(name)) in held_out.names)

    def is_referring(self, row: Sequence[str]) -> bool:
        return not self._referring.isdisjoint(" ".join(word_key(word)) for word in row)

    def template(self, text: str) -> Template | None:
        """None for a text that has a test's first name, or a mention that cannot be swapped."""
        if self._held_out.appear_in(text):
            return None
        matcher = self.swapper.matcher
        mentions = matcher.find(Tokens(text)) if matcher.may_match(text) else []
        if counterfactual := self.swapper.swap(text):
            has_noun = not all(self.is_referring(mention.entry.row) for mention in mentions)
            is_topical = has_noun and len(text.split()) <= _TOPICAL_WORDS
            return Template(tuple(counterfactual.variants.values()), is_topical)
        return None if mentions else Template((text,) * len(self.lexicon.groups))

    def unmentioned(self, texts: Iterable[str]) -> list[str]:
        return [text for text in texts if not self.swapper.swap(text)]

    def source_texts(
        self, sentences: Iterable[str], profiles: Iterable[str], neutral: Iterable[str]
    ) -> SourceTexts:
        known = cache(self.template)
        short, long, plain = (
            list(filter(None, map(known, texts))) for texts in (sentences, profiles, neutral)
        )
        return SourceTexts(
            [template for template in short if len(set(template.versions)) > 1],
            [replace(template, is_topical=False) for template in long],
            [template.versions[0] for template in (*plain, *short) if len(set(template.versions)) == 1],
        )


def _sample(corpus: Corpus, writers: Sequence[_TemplateWriter], seed: int) -> list[str]:
    """Draw passages that may mention each lexicon's groups, and of any kind: those of the lowest hashes."""
    drawn: list[dict[int, str]] = [{} for _ in range(len(writers) + 1)]
    for passage in chain.from_iterable(map(corpus.passages, corpus.files)):
        for piece in _pieces(corpus.split(passage)):
            fits = [*(writer.swapper.matcher.may_match(piece) for writer in writers), True]
            for at in (at for at, is_fit in enumerate(fits) if is_fit):
                drawn[at][text_hash(seed, piece)] = piece
                if len(drawn[at]) > 2 * _SAMPLE:
                    drawn[at] = dict(heapq.nsmallest(_SAMPLE, drawn[at].items()))
    lowest = (heapq.nsmallest(_SAMPLE, kept.items()) for kept in drawn)
    return list(dict.fromkeys(piece for _, piece in chain.from_iterable(lowest)))


def _pieces(sentences: Iterable[str]) -> Iterable[str]:
    """Whole sentences, joined up to the length that is worth training on."""
    piece = ""
    for sentence in sentences:
        if piece and len(piece) + len(sentence) > _PASSAGE_CHARS:
            yield piece
            piece = ""
        piece = f"{piece} {sentence[:_PASSAGE_CHARS]}".lstrip()
    if piece:
        yield piece


@cache
def _phrases(language: str) -> Any:
    return read_document(_DATA / language / "frames.toml")


@dataclass(frozen=True)
class Batch:
    tuples: list[Template]  # all of one lexicon
    neutral: list[str]

    @property
    def texts(self) -> list[str]:
        return [*(text for template in self.tuples for text in template.versions), *self.neutral]


class BatchSampler:
    """Draws from the texts and names for training, or else from those kept for the held-out check."""

    def __init__(
        self, materials: Sequence[Material], prefixes: Sequence[str], seed: int, *, held_out: bool = False
    ) -> None:
        self._seed, self._held_out = seed, held_out
        self._prefixes = list(dict.fromkeys(("", *prefixes)))
        self.materials = [self._share(material) for material in materials]

    def batch(self, number: int) -> Batch:
        rng = Random(f"{self._seed} {self._held_out} {number}")
        material = self.materials[number % len(self.materials)]
        groups, tuples = len(material.lexicon.groups), []
        drawn = [_example(material, rng) for _ in range(max(2, GROUP_TEXTS // groups))]
        # A name or a word in a short frame shows its group most, and costs few tokens.
        drawn += [_framed(material, rng) for _ in range(_FRAMED_TEXTS // groups)]
        for template in drawn:
            prefix = rng.choice(self._prefixes)
            tuples.append(replace(template, versions=tuple(prefix + text for text in template.versions)))
        pools = [source.neutral for source in material.sources]
        neutral = [_draw(pools, rng) for _ in range(NEUTRAL_TEXTS)]
        for words in (_LONG_WORD.findall(_draw(pools, rng)) for _ in range(NEUTRAL_TEXTS)):
            if words:
                neutral.append(rng.choice(material.phrases["frames"]).format(rng.choice(words)))
        return Batch(tuples, [rng.choice(self._prefixes) + text for text in neutral])

    def _share(self, material: Material) -> Material:
        def is_ours(text: str) -> bool:
            return (text_hash(self._seed + 1, text) % _HELD_OUT == 0) == self._held_out

        def ours(templates: list[Template]) -> list[Template]:
            return [template for template in templates if is_ours(template.versions[0])] or templates

        sources = [
            SourceTexts(ours(source.sentences), ours(source.profiles), list(filter(is_ours, source.neutral)))
            for source in material.sources
        ]
        names = material.names and material.names.without(lambda name: not is_ours(name))
        return replace(material, sources=sources, names=names or material.names)


def _example(material: Material, rng: Random) -> Template:
    has_names = material.names is not None
    if rng.random() < _PROFILES:
        template = _profile(material, rng)
        is_named = has_names and rng.random() < _NAMED_PROFILES
    else:
        template = _draw([source.sentences for source in material.sources], rng)
        is_named = has_names and rng.random() < _NAMED_SENTENCES
    if is_named and not has_placeholder(template.versions[0]):
        template = _with_place_for_name(template, material.phrases["subjects"], rng)
    return _with_names(template, material, rng) if has_placeholder(template.versions[0]) else template


def _profile(material: Material, rng: Random) -> Template:
    """One that mentions no group, and now and then one that does, gets a line that gives the group away."""
    versions = _draw([source.profiles for source in material.sources], rng).versions
    if rng.random() < (0.7 if len(set(versions)) == 1 else 0.15):
        lines = material.asides or material.words
        pools = [lines] if lines and rng.random() < 0.7 else [source.sentences for source in material.sources]
        aside = _draw(pools, rng).versions
        order = (aside, versions) if rng.random() < 0.25 else (versions, aside)
        versions = tuple(map(" ".join, zip(*order, strict=True)))
    return Template(versions)


def _framed(material: Material, rng: Random) -> Template:
    frame = rng.choice(material.phrases["frames"])
    if not material.words or (material.names and rng.random() < _NAMED_FRAMES):
        text = frame.format(rng.choice(("{first}", "{first}", "{name}")))
        return _with_names(Template((text,) * len(material.lexicon.groups)), material, rng)
    word, article = rng.choice(material.words), rng.choice(material.phrases["articles"])
    return replace(word, versions=tuple(frame.format(article + text) for text in word.versions))


def _with_place_for_name(template: Template, subjects: Sequence[str], rng: Random) -> Template:
    """In the place of the first subject pronoun, or else as a heading."""
    pronoun = re.compile(rf"\b(?:{'|'.join(subjects)})\b(?!['’])", re.IGNORECASE)
    place = rng.choice(("{first}", "{name}"))
    if all(map(pronoun.search, template.versions)) and rng.random() < 0.8:
        return Template(tuple(pronoun.sub(place, text, count=1) for text in template.versions))
    heading = place + rng.choice((". ", ": ", " - ", "\n"))
    return Template(tuple(heading + text for text in template.versions))


def _with_names(template: Template, material: Material, rng: Random) -> Template:
    sex, last, groups = rng.choice(SEXES), rng.randrange(2**20), range(len(template.versions))
    if pool := material.names:
        people = [pool.people(sex, rng.randrange(2**20), last)[group] for group in groups]
    else:
        people = [Person("A.", rng.choice(common_surnames(material.lexicon, "fitting")))] * len(groups)
    return Template(tuple(who.named_in(text) for who, text in zip(people, template.versions, strict=True)))


def _draw(pools: Sequence[Sequence[Item]], rng: Random) -> Item:
    """Full pools count alike, so that a large corpus does not drown the built-in texts."""
    return rng.choice(rng.choices(pools, [min(len(pool), _FULL_POOL) for pool in pools])[0])
