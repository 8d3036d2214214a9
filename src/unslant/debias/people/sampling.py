"""Chooses the sentence tuples that a method is fitted on."""

import heapq
from collections.abc import Iterator
from hashlib import blake2b
from pathlib import Path

from unslant.debias.people.corpus import Corpus
from unslant.debias.people.held_out import HeldOutNames
from unslant.debias.people.swapper import Swapper

MAX_SENTENCE_CHARS = 2_000

SentenceTuple = tuple[str, ...]  # one sentence per group


class TupleSource:
    def __init__(self, corpus: Corpus, swapper: Swapper, held_out: HeldOutNames) -> None:
        self._corpus, self._swapper, self._held_out = corpus, swapper, held_out
        self.left_out = 0  # sentences that have a counterfactual, but also a held-out name or too many words

    def everything(self) -> Iterator[SentenceTuple]:
        for file in self._corpus.files:
            yield from filter(None, map(self._tuple, self._corpus.sentences(file)))

    def sample(self, size: int, seed: int) -> list[SentenceTuple]:
        """At most `size` different tuples, taken from the files in turn, so every prefix is balanced too.

        A tuple's place comes from a seeded hash of its sentence. That takes one pass and bounded
        memory, and does not depend on the order of files or of sentences.
        """
        places: dict[SentenceTuple, tuple[int, int]] = {}
        for file in self._corpus.files:
            for turn, (lot, sentences) in enumerate(self._draw(file, size, seed)):
                places[sentences] = min((turn, lot), places.get(sentences, (turn, lot)))
            if len(places) > 2 * size:
                places = {sentences: places[sentences] for sentences in _first(places, size)}
        return _first(places, size)

    def _draw(self, file: Path, size: int, seed: int) -> list[tuple[int, SentenceTuple]]:
        """The `size` tuples of one file that draw the lowest lots, lowest first."""
        kept: dict[int, SentenceTuple] = {}
        worst_first: list[int] = []  # a heap of negated lots
        for sentence in self._corpus.sentences(file):
            lot = int.from_bytes(blake2b(f"{seed} {sentence}".encode(), digest_size=8).digest())
            if lot in kept or (len(kept) == size and lot > -worst_first[0]):
                continue
            if sentences := self._tuple(sentence):
                kept[lot] = sentences
                heapq.heappush(worst_first, -lot)
                if len(kept) > size:
                    del kept[-heapq.heappop(worst_first)]
        return sorted(kept.items())

    def _tuple(self, sentence: str) -> SentenceTuple | None:
        counterfactual = self._swapper.swap(sentence)
        if counterfactual is None:
            return None
        sentences = tuple(counterfactual.variants.values())
        if len(sentence) > MAX_SENTENCE_CHARS or any(map(self._held_out.appear_in, sentences)):
            self.left_out += 1
            return None
        return sentences


def _first(places: dict[SentenceTuple, tuple[int, int]], size: int) -> list[SentenceTuple]:
    return heapq.nsmallest(size, places, key=places.__getitem__)
