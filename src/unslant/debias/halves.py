"""Statistics of two halves of the tuples, whose agreement tells when more text would change nothing."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from unslant.debias.methods.statistics import TupleStatistics
from unslant.debias.people.corpus import SentenceTuple
from unslant.encoders.protocol import Encoder, unit_vectors

STEP = 128


class Halves(NamedTuple):
    left: TupleStatistics
    right: TupleStatistics

    def merged(self, other: "Halves") -> "Halves":
        return Halves(self.left + other.left, self.right + other.right)


# (encoder, tuples, whether the caller may stop early) -> the statistics of one run of tuples after another
Summing = Callable[[Encoder, Iterator[SentenceTuple], bool], Iterator[Halves]]


def sum_batches(
    encoder: Encoder, tuples: Iterator[SentenceTuple], _may_stop_early: bool = True
) -> Iterator[Halves]:
    while batch := list(islice(tuples, STEP)):
        vectors = unit_vectors(encoder, list(chain(*batch))).reshape(len(batch), -1, encoder.info.width)
        middle = len(batch) // 2  # alternate tuples would follow the files, which take turns
        yield Halves(TupleStatistics.of(vectors[:middle]), TupleStatistics.of(vectors[middle:]))
