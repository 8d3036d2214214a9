"""From corpus files to counterfactuals: all of them, streamed, or the sample that a method is fitted on."""

import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from pathlib import Path

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, warn
from unslant.core.files.text import display_name
from unslant.core.files.texts import Paths, as_paths, find_files, read_texts
from unslant.core.language import SAMPLE_CHARS, SAMPLE_TEXTS, language_name, other_language
from unslant.core.progress import Progress, silent
from unslant.debias.people import english
from unslant.debias.people.lexicon import Lexicon, load_lexicon
from unslant.debias.people.names import HeldOutNames
from unslant.debias.people.swapper import Counterfactual, Swapper
from unslant.italian.sentences import sentence_spans

BUILT_IN_CORPUS = Path(__file__).with_name("corpora") / "en"
MAX_SENTENCE_CHARS = 2_000

SentenceTuple = tuple[str, ...]  # one sentence per group

# The look-behind keeps a long run of stops from being scanned again from each of them.
_SENTENCE_END = re.compile(r"""(?<![.!?…])([.!?…]++)["'”’»)\]]*+\s++(?=([(\[{<]|["'“‘«]{0,3}\w))""")
_LAST_WORD = re.compile(r"([\w.]+) ?$")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]|[A-HJ-Z]")


class Corpus:
    """Files and folders of text; the built-in corpus if `paths` is None.

    `language` is a lexicon's `language_code`. It chooses the built-in corpus and the sentence splitter,
    which is the English one for any language but Italian.
    """

    def __init__(
        self,
        paths: Paths | None = None,
        column: str | None = None,
        progress: Progress = silent,
        language: str = "en",
    ) -> None:
        self.paths = as_paths(paths)
        if paths is not None and not self.paths:
            raise UnslantError(
                "the corpus is an empty list of paths. Name a file, or pass None for the built-in one."
            )
        built_in = BUILT_IN_CORPUS.with_name("it") if language == "it" else BUILT_IN_CORPUS
        self.files = find_files(self.paths or [built_in])
        self._is_italian = language == "it"
        self._column, self._progress = column, progress
        self._passages = 0
        self._sample: list[str] = []
        self._stride = 1

    @property
    def name(self) -> str:
        return ", ".join(map(display_name, self.paths)) or "the built-in corpus"

    @property
    def is_empty(self) -> bool:
        """Whether no text has been read so far."""
        return not self._passages

    def sentences(self, file: Path) -> Iterator[str]:
        for passage in self.passages(file):
            yield from self.split(passage)

    def passages(self, file: Path) -> Iterator[str]:
        for passage in read_texts(file, self._column):
            self._remember(passage)
            self._passages += 1
            self._progress("Reading the corpus", self._passages)
            yield passage

    def split(self, passage: str) -> Iterator[str]:
        spans = sentence_spans(passage) if self._is_italian else _english_spans(passage)
        return (passage[start:end] for start, end in spans)

    def _remember(self, passage: str) -> None:
        """Keep a bounded sample, spread evenly over all that has been read."""
        if self._passages % self._stride == 0:
            self._sample.append(passage[:SAMPLE_CHARS])
            if len(self._sample) > SAMPLE_TEXTS:
                self._sample, self._stride = self._sample[::2], 2 * self._stride

    def check_language(self, lexicon: Lexicon) -> None:
        """Refuse what has been read so far if it is clearly not in the lexicon's language."""
        if mismatch := _language_mismatch(lexicon, self._sample, self.name):
            raise UnslantError(mismatch)

    def nothing_found(self, lexicon: Lexicon) -> UnslantError:
        """Why reading it all gave no counterfactual."""
        if self.is_empty:
            return UnslantError(f"{self.name} is empty: no text was found. Give a corpus of sentences.")
        if mismatch := _language_mismatch(lexicon, self._sample, self.name):
            return UnslantError(f"no sentence can be swapped: {mismatch}")
        remedy = (
            "Check `attribute=`; for a table or JSON, name the text's `column=`."
            if self.paths
            else "Give your own with `corpus=`."
        )
        return UnslantError(
            f"no sentence in {self.name} has a word of the lexicon {lexicon.name!r} "
            f"(such as {lexicon.example_words()}) that can be swapped. {remedy}"
        )


def _english_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each sentence, by capitals: the Italian splitter goes by Italian grammar."""
    has_case = not text.islower()
    start = len(text) - len(text.lstrip())
    for match in _SENTENCE_END.finditer(text):
        stops, following = match.groups()
        if following.islower() and (has_case or stops != "."):
            continue
        word = _LAST_WORD.search(text, max(start, match.start() - 20), match.start())
        if (
            stops == "."
            and word
            and (word[1].lower() in english.ABBREVIATIONS or _INITIALS.fullmatch(word[1]))
        ):
            continue
        yield start, match.start() + len(match[0].rstrip())
        start = match.end()
    if start < (end := len(text.rstrip())):
        yield start, end


def warn_of_language(lexicon: Lexicon, texts: Sequence[str], name: str) -> None:
    """Warn if `texts`, which messages call `name`, are clearly in another language than the lexicon."""
    if mismatch := _language_mismatch(lexicon, texts, name):
        warn(mismatch)


def _language_mismatch(lexicon: Lexicon, texts: Sequence[str], name: str) -> str | None:
    if not (code := other_language(texts, lexicon.language_code)):
        return None
    remedy = f'a lexicon file with language = "{code}"'
    if attribute := {"en": "gender", "it": "gender-it"}.get(code):
        remedy = f'`attribute="{attribute}"` for gender in {language_name(code)}, or {remedy}'
    return (
        f"{name} seems to be in {language_name(code)}, but the lexicon {lexicon.name!r} is for "
        f"{language_name(lexicon.language_code)}, so its words will be missed or swapped wrongly. "
        f"Use {remedy}."
    )


def corpus_names(paths: Iterable[StrPath]) -> tuple[str, ...]:
    """For a record of the fit: without their folders, since exports get shared."""
    return tuple(Path(path).absolute().name for path in paths) or ("built-in",)


def swap_corpus(
    corpus: Paths | None = None,
    attribute: StrPath | Lexicon = "gender",
    *,
    column: str | None = None,
    mixed: str = "unify",
    progress: Progress = silent,
) -> Iterator[Counterfactual]:
    """Yield each sentence that mentions a group, written once per group, in the corpus's order.

    Args:
        corpus: Files or folders of text, or None for the built-in corpus.
        attribute: The name of a built-in lexicon, such as `gender`, or the path of a lexicon file.
        column: The column or field of a table that holds the text.
        mixed: What becomes of a sentence that mentions several groups: `unify` or `skip`.
        progress: Called with the number of passages read.
    """
    swapper = Swapper(load_lexicon(attribute), mixed)
    source = Corpus(corpus, column, progress, language=swapper.lexicon.language_code)
    found = False
    for file in source.files:
        sentences = source.sentences(file)
        if ages := swapper.matcher.ages:
            sentences = ages.with_sections(sentences)
        for counterfactual in filter(None, map(swapper.swap, sentences)):
            found = True
            yield counterfactual
    if found:
        source.check_language(swapper.lexicon)
    elif source.is_empty:
        raise source.nothing_found(swapper.lexicon)
    else:
        warn(str(source.nothing_found(swapper.lexicon)))


class TupleSource:
    """The counterfactuals of a corpus that a method may be fitted on."""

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
