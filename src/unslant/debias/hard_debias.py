"""Hard-Debias (Bolukbasi et al. 2016) for word vectors, with any number of groups (Manzini et al. 2019)."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from unslant.core.errors import UnslantError
from unslant.core.vectors import Floats, unit
from unslant.debias.attributes import Attributes, described, load_lexicons, widened
from unslant.debias.methods import sent_debias
from unslant.debias.methods.projection import joint_directions
from unslant.debias.methods.statistics import TupleStatistics
from unslant.debias.people.lexicon import Lexicon
from unslant.debias.people.names import HeldOutNames
from unslant.encoders.protocol import Encoder
from unslant.encoders.word_vectors import Subwords, WordVectors

HARD_DEBIAS = "hard-debias"

_CASES = (str, str.lower, str.title, str.upper)


@dataclass(frozen=True, eq=False)
class HardDebiased:
    encoder: WordVectors  # every word at length 1
    directions: Floats
    lexicon: str
    neutralised: int  # words
    equalised: tuple[tuple[str, ...], ...]


def hard_debias(
    vectors: Encoder,
    attribute: Attributes = "gender",
    *,
    k: int | None = None,
    keep: Iterable[str] = (),
    held_out_names: Collection[str] = (),
) -> HardDebiased:
    """Neutralise every word but the lexicon's and those in `keep`, and equalise the lexicon's tuples."""
    if not isinstance(vectors, WordVectors):
        raise UnslantError(
            f"the method {HARD_DEBIAS!r} is for word vectors, and {vectors.info.model} encodes sentences. "
            "Choose another --method."
        )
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
            f"{lexicon.example_words()}. Check --attribute, and the language of the vectors."
        )
    statistics = TupleStatistics.of(table[np.array(tuples)])
    directions = sent_debias.estimate_as_published(statistics, max(k, 0)).directions
    if not 0 < len(directions) == k < vectors.info.width:
        raise UnslantError(
            f"k = {k} cannot be removed: {vectors.info.model} has {len(tuples)} tuple(s) of the lexicon, "
            f"in {vectors.info.width} dimensions. Give a -k of at least 1 and below both."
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
