"""Hard-Debias (Bolukbasi et al. 2016) for word vectors, with any number of groups (Manzini et al. 2019)."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError
from unslant.core.files.texts import Paths, as_paths, read_entries
from unslant.core.vectors import Floats, unit
from unslant.debias.attributes import Attributes, described, load_lexicons, widened
from unslant.debias.methods.projection import joint_directions
from unslant.debias.methods.protocol import Change, Delivered, Delivery, Method, NewEncoder, Task
from unslant.debias.methods.sent_debias import SentDebiasPaper
from unslant.debias.methods.statistics import TupleStatistics
from unslant.debias.people.lexicon import Lexicon
from unslant.debias.people.names import HeldOutNames
from unslant.encoders.protocol import Encoder
from unslant.encoders.word_vectors import Subwords, WordVectors

_CASES = (str, str.lower, str.title, str.upper)


@dataclass(frozen=True)
class HardDebias(Method):
    """Neutralises every word but the lexicon's, and equalises the lexicon's tuples. For word vectors.

    Args:
        k: The directions to remove for each attribute. By default one less than its groups.
        keep_words: Files of further words that are not to be neutralised.
    """

    k: int | None = None
    keep_words: Paths = ()

    name = "hard-debias"
    description = "Hard-Debias (Bolukbasi et al. 2016)"
    changes_weights = True
    refused_options = ("corpus", "backend", "endpoint", "onnx")

    def __post_init__(self) -> None:
        object.__setattr__(self, "keep_words", tuple(as_paths(self.keep_words)))

    @property
    def files(self) -> Sequence[StrPath]:
        return as_paths(self.keep_words)

    def objection(self, encoder: Encoder) -> str | None:
        if isinstance(encoder, WordVectors):
            return None
        return f"Hard-Debias is for word vectors, and {encoder.info.model} encodes sentences"

    def prepare(self, task: Task) -> Callable[[Encoder], Change]:
        keep = list(read_entries(self.files, None, ("word", "words"))) if self.files else []
        return partial(
            hard_debias, attribute=task.lexicons, k=self.k, keep=keep, held_out_names=task.held_out_names
        )


@dataclass(frozen=True, eq=False)
class HardDebiased(NewEncoder):
    """Word vectors after Hard-Debias."""

    encoder: WordVectors  # every word at length 1
    directions: Floats
    lexicon: str
    neutralised: int  # words
    equalised: tuple[tuple[str, ...], ...]

    def deliver(self, to: Delivery) -> Delivered:
        summary = f"Neutralised {self.neutralised:,} words and equalised {len(self.equalised):,} tuples."
        return replace(to.word_vectors(self, self.encoder), summary=summary, record=self)


def hard_debias(
    vectors: Encoder,
    attribute: Attributes = "gender",
    *,
    k: int | None = None,
    keep: Iterable[str] = (),
    held_out_names: Collection[str] = (),
) -> HardDebiased:
    """Neutralise every word but the lexicon's and those in `keep`, and equalise the lexicon's tuples.

    Args:
        vectors: Word vectors, from `load_encoder`. They stay as they are.
        attribute: A built-in lexicon's name, a lexicon file, or a list of them.
        k: The directions to remove for each attribute. By default one less than its groups.
        keep: Further words that are not to be neutralised.
        held_out_names: First names that must not enter the fit, since a test uses them.
    """
    HardDebias().check_encoder(vectors)
    assert isinstance(vectors, WordVectors)
    lexicons, table = load_lexicons(attribute), unit(vectors.vectors)
    directions = joint_directions(
        [_subspace(vectors, table, lexicon, k, held_out_names) for lexicon in lexicons]
    ).astype(table.dtype)
    rows_of_words = [row for lexicon in lexicons for row in (*lexicon.words, *widened(lexicon).words)]
    specific = {_joined(word).lower() for words in (*rows_of_words, keep) for word in words}
    is_neutral = np.array([_joined(word).lower() not in specific for word in vectors.words])
    table[is_neutral] = unit(_without(table[is_neutral], directions))

    equalised, done = [], set[int]()
    for rows in (rows for words in rows_of_words for rows in _in_each_case(vectors, words)):
        if done.isdisjoint(rows):  # "her" cannot mirror both "his" and "him"
            table[rows] = _equalise(table[rows], directions)
            equalised.append(tuple(vectors.words[row] for row in rows))
            done.update(rows)
    ngrams = vectors.subwords and Subwords(
        _without(vectors.subwords.vectors, directions), vectors.subwords.rows
    )
    changed = vectors.with_vectors(table, ngrams, f"{vectors.info.model}, hard-debiased")
    return HardDebiased(
        changed, directions, described(lexicons)["lexicon"], int(is_neutral.sum()), tuple(equalised)
    )


def _subspace(
    vectors: WordVectors, table: Floats, lexicon: Lexicon, k: int | None, held_out_names: Collection[str]
) -> Floats:
    held_out, k = HeldOutNames(held_out_names, lexicon), len(lexicon.groups) - 1 if k is None else k
    names = [row for row in lexicon.names if not any(map(held_out.appear_in, row))]
    tuples = [
        rows for words in (*lexicon.words, *names) if (rows := next(_in_each_case(vectors, words), None))
    ]
    if not tuples:
        raise UnslantError(
            f"{vectors.info.model} has no whole tuple of the lexicon {lexicon.name!r}, such as "
            f"{lexicon.example_words()}. Check `attribute=`, and the language of the vectors."
        )
    statistics = TupleStatistics.of(table[np.array(tuples)])
    directions = SentDebiasPaper().directions(statistics, max(k, 0))
    if not 0 < len(directions) == k < vectors.info.width:
        raise UnslantError(
            f"k = {k} cannot be removed: {vectors.info.model} has {len(tuples)} tuple(s) of the lexicon, "
            f"in {vectors.info.width} dimensions. Give a `k=` of at least 1 and below both."
        )
    return directions


def _in_each_case(vectors: WordVectors, words: Sequence[str]) -> Iterator[list[int]]:
    """The rows of a tuple's words, wherever all of them are listed."""
    for case in _CASES:
        rows = [vectors.row_of.get(case(_joined(word)), -1) for word in words]
        if -1 not in rows and len(set(rows)) == len(rows):
            yield rows


def _joined(phrase: str) -> str:
    return "_".join(phrase.split())


def _without(vectors: Floats, directions: Floats) -> Floats:
    rest: Floats = vectors - (vectors @ directions.T) @ directions
    return rest


def _equalise(words: Floats, directions: Floats) -> Floats:
    """The same outside the subspace and of length 1, so each neutral word is as near to one as to another."""
    centre = words.mean(axis=0)
    shared = _without(centre, directions)
    apart = unit(((words - centre) @ directions.T) @ directions)
    return unit(shared + np.sqrt(max(0.0, 1 - float(shared @ shared))) * apart)
