"""The texts and names that tuning draws on: the built-in ones, which are model-written, and the user's."""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from typing import Any

from unslant.core.files.structured import read_document
from unslant.core.files.texts import read_texts
from unslant.debias.methods.protocol import Task
from unslant.debias.people.corpus import Corpus, SentenceTuple
from unslant.debias.people.lexicon import Lexicon
from unslant.debias.people.names import (
    HeldOutNames,
    NamePool,
    has_placeholder,
    known_attribute,
    language_of_data,
    listed_surnames,
    name_pool,
)
from unslant.debias.people.placeholders import with_placeholders
from unslant.debias.people.swapper import Swapper
from unslant.debias.people.tokens import Tokens, fold, plain, word_key
from unslant.debias.people.world_names import Origin, origins

_DATA = Path(__file__).with_name("data")
_SAMPLE = 3_000  # passages per lexicon: tuning reads no more
_PASSAGE_CHARS = 700
_TOPICAL_WORDS = 25

Texts = tuple[str, ...]


@dataclass(frozen=True)
class Template:
    versions: SentenceTuple  # the same text for all groups if it mentions none
    is_topical: bool = False  # a short text whose nouns name the group, as in "women's health"


@dataclass(frozen=True)
class SourceTexts:
    """One source's texts for one lexicon."""

    sentences: Sequence[Template]
    profiles: Sequence[Template]
    cvs: Sequence[Template]
    neutral: Sequence[str]
    ads: Sequence[str]


@dataclass(frozen=True)
class Topic:
    """Searches and documents whose topic is a group, as in "women's health"."""

    queries: Texts
    documents: Texts
    is_own: bool  # whether the groups are the lexicon's


@dataclass(frozen=True)
class Material:
    """All that tuning draws on for one attribute."""

    lexicon: Lexicon
    sexes: Texts  # of the groups, if the attribute is gender
    names: NamePool | None  # of the groups
    origins: list[Origin]  # names from anywhere
    words: list[Template]
    asides: list[Template]  # short lines that give the group away
    sources: list[SourceTexts]  # the built-in texts, and the user's if there are any
    eponyms: Sequence[Texts]  # a name that is not the subject's, a line and a search that hold it
    topics: Sequence[Topic]
    phrases: dict[str, Any]  # frames.toml and heads.toml


def gather_material(task: Task) -> list[Material]:
    """Read the built-in texts, and a sample of the user's corpus: once, in bounded memory."""
    lexicons, progress = task.lexicons, task.progress
    writers = [
        _TemplateWriter(each, task.mixed, HeldOutNames(task.held_out_names, each)) for each in lexicons
    ]
    own = (
        None if task.corpus is None else Corpus(task.corpus, task.column, progress, lexicons[0].language_code)
    )
    sample = _sample(own, writers, task.seed) if own else []
    passages = [with_placeholders(passage) if _is_long(passage) else passage for passage in sample]
    materials = []
    for writer in writers:
        progress("Writing the texts to tune on")
        lexicon, folder = writer.lexicon, _DATA / language_of_data(writer.lexicon)
        built_in = Corpus(language=folder.name)
        sources = [
            writer.source_texts(
                chain.from_iterable(map(built_in.sentences, built_in.files)),
                read_texts(folder / "profiles.txt"),
                _blocks(folder / "cvs.txt"),
                read_texts(folder / "neutral.txt"),
                _blocks(folder / "ads.txt"),
            )
        ]
        if own:
            sentences = [sentence for passage in passages for sentence in own.split(passage)]
            long = [passage for passage in passages if _is_long(passage)]
            sources.append(writer.source_texts(sentences, long, long, long, ()))
        if (own and own.is_empty) or not any(source.sentences for source in sources):
            raise (own or built_in).nothing_found(lexicon)
        (own or built_in).check_language(lexicon)
        for other in (other for other in writers if other is not writer):
            sources = [replace(source, neutral=other.unmentioned(source.neutral)) for source in sources]
        materials.append(writer.material(sources, folder, lexicons))
    return materials


def _is_long(text: str) -> bool:
    return len(text.split()) > _TOPICAL_WORDS


def _blocks(file: Path) -> list[str]:
    return file.read_text(encoding="utf-8").strip().split("\n\n")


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
        self._barred = set(map(plain, held_out.names | listed_surnames("tests")))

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
            is_topical = has_noun and not _is_long(text)
            return Template(tuple(counterfactual.variants.values()), is_topical)
        return None if mentions else Template((text,) * len(self.lexicon.groups))

    def unmentioned(self, texts: Iterable[str]) -> list[str]:
        return [text for text in texts if not self.swapper.swap(text)]

    def source_texts(
        self,
        sentences: Iterable[str],
        profiles: Iterable[str],
        cvs: Iterable[str],
        neutral: Iterable[str],
        ads: Iterable[str],
    ) -> SourceTexts:
        known = cache(self.template)
        short, long, resumes, unnamed, adverts = (
            list(filter(None, map(known, texts))) for texts in (sentences, profiles, cvs, neutral, ads)
        )
        return SourceTexts(
            [template for template in short if len(set(template.versions)) > 1],
            long,
            resumes,
            _about_nobody([*unnamed, *short]),
            _about_nobody(adverts),
        )

    def material(self, sources: list[SourceTexts], folder: Path, tuned: Sequence[Lexicon]) -> Material:
        lexicon, phrases, is_tested = self.lexicon, _phrases(folder.name), self._held_out.appear_in
        attributes = set(map(known_attribute, tuned))
        return Material(
            lexicon,
            tuple(map(str.lower, lexicon.groups)) if known_attribute(lexicon) == "gender" else (),
            self.names,
            self._origins(),
            [Template(row, not self.is_referring(row)) for row in lexicon.words],
            [t for t in map(self.template, phrases["asides"]) if t and len(set(t.versions)) > 1],
            sources,
            [
                tuple(row)
                for row in read_document(folder / "eponyms.toml")["lines"]
                if self._is_free(row[0]) and not is_tested(" ".join(row))
            ],
            [
                Topic(tuple(topic["queries"]), tuple(topic["documents"]), attribute in attributes)
                for attribute, topics in read_document(folder / "topics.toml").items()
                for topic in topics
                if not is_tested(" ".join(topic["queries"] + topic["documents"]))
            ],
            phrases,
        )

    def _is_free(self, name: str) -> bool:
        """Whether no test uses it, even without its accents, as an e-mail address would have it."""
        return self._barred.isdisjoint(map(plain, (name, *word_key(name))))

    def _origins(self) -> list[Origin]:
        """Names from everywhere, less those of the tests. The lexicon's own language counts for more."""
        known = {
            locale: Origin(*(tuple(filter(self._is_free, names)) for names in origin))
            for locale, origin in origins().items()
        }
        home = ("it_IT",) * 4 if language_of_data(self.lexicon) == "it" else ("en", "en_US", "en_IN", "es_MX")
        return [origin for locale in (*known, *home * 4) if all(origin := known[locale])]


def _about_nobody(templates: Iterable[Template]) -> list[str]:
    texts = (template.versions[0] for template in templates if len(set(template.versions)) == 1)
    return [text for text in texts if not has_placeholder(text)]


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
    return read_document(_DATA / language / "frames.toml") | read_document(_DATA / language / "heads.toml")
