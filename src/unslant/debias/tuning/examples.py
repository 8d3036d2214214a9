"""Deals out training examples. A batch depends on its seed and number alone, so a run can resume."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

from unslant.debias.people.names import SEXES, Person, common_surnames, has_placeholder
from unslant.debias.tuning.material import Material, Shelves, Template, lot

GROUP_TEXTS = 28  # in a batch, over all groups
NEUTRAL_TEXTS = 14
_FRAMED_TEXTS = 24
_HELD_OUT = 10  # one text and one name in this many
_PROFILES = 0.35  # a share of the examples; the rest are sentences
_NAMED_FRAMES = 0.8
_NAMED_SENTENCES, _NAMED_PROFILES = 0.3, 0.6
_FULL_SHELF = 100
_LONG_WORD = re.compile(r"\b[a-zà-ÿ]{5,}\b")

Item = TypeVar("Item")


@dataclass(frozen=True)
class Batch:
    tuples: list[Template]  # all of one lexicon
    neutral: list[str]

    @property
    def texts(self) -> list[str]:
        return [*(text for template in self.tuples for text in template.versions), *self.neutral]


class Dealer:
    """Of the texts and names for training, or else of those kept for the held-out check."""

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
        shelves = [source.neutral for source in material.sources]
        neutral = [_draw(shelves, rng) for _ in range(NEUTRAL_TEXTS)]
        for words in (_LONG_WORD.findall(_draw(shelves, rng)) for _ in range(NEUTRAL_TEXTS)):
            if words:
                neutral.append(rng.choice(material.phrases["frames"]).format(rng.choice(words)))
        return Batch(tuples, [rng.choice(self._prefixes) + text for text in neutral])

    def _share(self, material: Material) -> Material:
        def is_ours(text: str) -> bool:
            return (lot(self._seed + 1, text) % _HELD_OUT == 0) == self._held_out

        def ours(templates: list[Template]) -> list[Template]:
            return [template for template in templates if is_ours(template.versions[0])] or templates

        sources = [
            Shelves(ours(source.sentences), ours(source.profiles), list(filter(is_ours, source.neutral)))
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
        shelves = (
            [lines] if lines and rng.random() < 0.7 else [source.sentences for source in material.sources]
        )
        aside = _draw(shelves, rng).versions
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


def _draw(shelves: Sequence[Sequence[Item]], rng: Random) -> Item:
    """Full shelves count alike, so that a large corpus does not drown the built-in texts."""
    return rng.choice(rng.choices(shelves, [min(len(shelf), _FULL_SHELF) for shelf in shelves])[0])
