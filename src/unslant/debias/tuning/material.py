"""The texts that tuning draws on: the built-in ones, and a sample of the user's."""

import heapq
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from typing import Any

from unslant.core.files.documents import read_document
from unslant.core.files.texts import Paths, read_texts
from unslant.core.progress import Progress
from unslant.debias.people.corpus import Corpus, SentenceTuple
from unslant.debias.people.lexicon import Lexicon
from unslant.debias.people.names import HeldOutNames, NamePool, language_of_data, name_pool
from unslant.debias.people.swapper import Swapper
from unslant.debias.people.tokens import Tokens, fold, word_key

_DATA = Path(__file__).with_name("data")
_SAMPLE = 3_000  # passages per lexicon: tuning reads no more
_PASSAGE_CHARS = 700
_TOPICAL_WORDS = 25


@dataclass(frozen=True)
class Template:
    versions: SentenceTuple  # the same text for all groups if it mentions none
    is_topical: bool = False  # a short text whose nouns name the group, as in "women's health"


@dataclass(frozen=True)
class Shelves:
    """One source's texts for one lexicon."""

    sentences: list[Template]
    profiles: list[Template]
    neutral: list[str]


@dataclass(frozen=True)
class Material:
    lexicon: Lexicon
    names: NamePool | None
    words: list[Template]
    asides: list[Template]
    sources: list[Shelves]  # the built-in texts, and the user's if there are any
    phrases: dict[str, Any]  # frames.toml


def gather(
    lexicons: Sequence[Lexicon],
    corpus: Paths | None,
    column: str | None,
    mixed: str,
    held_out_names: Collection[str],
    seed: int,
    progress: Progress,
) -> list[Material]:
    """Reads the user's corpus once, in bounded memory."""
    writers = [_Writer(lexicon, mixed, HeldOutNames(held_out_names, lexicon)) for lexicon in lexicons]
    own = None if corpus is None else Corpus(corpus, column, progress, lexicons[0].language_code)
    passages = _sample(own, writers, seed) if own else []
    materials = []
    for writer in writers:
        progress("Writing the texts to tune on")
        lexicon, language = writer.lexicon, language_of_data(writer.lexicon)
        built_in = Corpus(language=language)
        sources = [
            writer.shelve(
                chain.from_iterable(map(built_in.sentences, built_in.files)),
                read_texts(_DATA / language / "profiles.txt"),
                read_texts(_DATA / language / "neutral.txt"),
            )
        ]
        if own:
            sentences = [sentence for passage in passages for sentence in own.split(passage)]
            long = [passage for passage in passages if len(passage.split()) > _TOPICAL_WORDS]
            sources.append(writer.shelve(sentences, long, long))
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


def lot(seed: int, text: str) -> int:
    return int.from_bytes(blake2b(f"{seed} {text}".encode(), digest_size=8).digest())


class _Writer:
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

    def shelve(self, sentences: Iterable[str], profiles: Iterable[str], neutral: Iterable[str]) -> Shelves:
        known = cache(self.template)
        short, long, plain = (
            list(filter(None, map(known, texts))) for texts in (sentences, profiles, neutral)
        )
        return Shelves(
            [template for template in short if len(set(template.versions)) > 1],
            [replace(template, is_topical=False) for template in long],
            [template.versions[0] for template in (*plain, *short) if len(set(template.versions)) == 1],
        )


def _sample(corpus: Corpus, writers: Sequence[_Writer], seed: int) -> list[str]:
    """Passages that may mention each lexicon's groups, and passages of any kind: those of the lowest lots."""
    drawn: list[dict[int, str]] = [{} for _ in range(len(writers) + 1)]
    for passage in chain.from_iterable(map(corpus.passages, corpus.files)):
        for piece in _pieces(corpus.split(passage)):
            fits = [*(writer.swapper.matcher.may_match(piece) for writer in writers), True]
            for at in (at for at, is_fit in enumerate(fits) if is_fit):
                drawn[at][lot(seed, piece)] = piece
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
