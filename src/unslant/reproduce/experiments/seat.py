"""SEAT's effect sizes alone, for experiments that take them many times."""

import re
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

from unslant.core.errors import unknown_choice
from unslant.core.files.texts import Paths
from unslant.core.progress import Progress, silent
from unslant.core.vectors import Floats
from unslant.debias.audit.association import effect_size
from unslant.debias.audit.checks import association_check
from unslant.debias.audit.plan import choose_tests, names_to_hold_out
from unslant.debias.audit.suite import ATTRIBUTES, BiasTest, WordSet, suites_for
from unslant.debias.people.lexicon import Lexicon
from unslant.encoders.protocol import Encoder
from unslant.encoders.remembering import RememberingEncoder

# A deployed model projects every sentence. The authors left those about men and women as they were.
DEPLOYED, AUTHORS = PROTOCOLS = ("deployed", "authors")

_GENDERED = re.compile(r"male|\b(wo)?men's", re.IGNORECASE)

EffectSizes = dict[str, float]  # by test


class Seat:
    """Some tests in one encoder's vectors."""

    def __init__(self, tests: Sequence[BiasTest], encoder: Encoder, progress: Progress = silent) -> None:
        self.tests, self._encoder = tests, RememberingEncoder.of(encoder)
        self._encoder.prepare((text for test in tests for text in test.texts), "Encoding the tests", progress)

    def before(self) -> EffectSizes:
        return self._sizes(self._vectors)

    def projected(self, erase: Callable[[Floats], Floats], protocol: str = DEPLOYED) -> EffectSizes:
        return self._changed(lambda words: erase(self._vectors(words)), protocol)

    def replaced(self, encoder: Encoder, protocol: str = DEPLOYED) -> EffectSizes:
        return self._changed(Seat(self.tests, encoder)._vectors, protocol)

    def _changed(self, vectors: Callable[[WordSet], Floats], protocol: str) -> EffectSizes:
        def of(words: WordSet) -> Floats:
            return (
                self._vectors(words)
                if protocol == AUTHORS and _GENDERED.search(words.label)
                else vectors(words)
            )

        return self._sizes(of)

    def _vectors(self, words: WordSet) -> Floats:
        return self._encoder.encode(words.texts)

    def _sizes(self, of: Callable[[WordSet], Floats]) -> EffectSizes:
        return {
            test.name: effect_size(list(map(of, test.targets)), list(map(of, test.attributes)))
            for test in self.tests
        }


def mean_absolute(sizes: Mapping[str, float]) -> float:
    return fmean(map(abs, sizes.values()))


def check_protocol(protocol: str) -> None:
    if protocol not in PROTOCOLS:
        raise unknown_choice("protocol", protocol, PROTOCOLS)


def seat_tests(lexicon: Lexicon, files: Paths) -> list[BiasTest]:
    return choose_tests(suites_for(lexicon) or ATTRIBUTES, files, only=["seat"])


def names_of(tests: Sequence[BiasTest], lexicon: Lexicon) -> set[str]:
    """Those that fitting must not see."""
    return names_to_hold_out([lexicon], list(map(association_check, tests)))
