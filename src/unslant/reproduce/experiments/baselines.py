"""Sent-Debias beside debiasing single words, and beside simple templates (Table 4 of Liang et al. 2020)."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from unslant.core.atomic import StrPath
from unslant.core.errors import warn
from unslant.core.files.documents import read_document
from unslant.core.files.texts import Paths
from unslant.core.grids import Grid, figure
from unslant.core.progress import Progress, silent
from unslant.core.vectors import Floats
from unslant.debias.attributes import Attribute, widened
from unslant.debias.audit.suite import BiasTest
from unslant.debias.eraser import Eraser
from unslant.debias.fit import FitOptions, Fitting
from unslant.debias.hard_debias import hard_debias
from unslant.debias.methods import PROJECTIONS
from unslant.debias.methods.statistics import TupleStatistics
from unslant.debias.people.corpus import SentenceTuple
from unslant.debias.people.english import indefinite_article
from unslant.debias.people.lexicon import Lexicon, load_lexicon
from unslant.debias.people.names import HeldOutNames
from unslant.encoders.load import Model, ModelSource, as_source
from unslant.encoders.protocol import Encoder
from unslant.encoders.remembering import RememberingEncoder
from unslant.encoders.window import reporting_cuts
from unslant.encoders.word_vectors import WordVectors
from unslant.reproduce.experiments.seat import (
    AUTHORS,
    DEPLOYED,
    PROTOCOLS,
    EffectSizes,
    Seat,
    mean_absolute,
    names_of,
    seat_tests,
)

WORD_VECTORS, WORD, SIMPLE, SENT_DEBIAS = "word-vectors", "word", "simple", "sent-debias"
_NAMES = {
    WORD_VECTORS: "Word vectors, hard-debiased and averaged",
    WORD: "The model's words, hard-debiased and averaged",
    SIMPLE: "Sent-Debias on simple templates",
    SENT_DEBIAS: "Sent-Debias on the corpus",
}


@dataclass(frozen=True)
class Baseline:
    before: EffectSizes  # of the same kind of vectors
    after: dict[str, EffectSizes]  # by protocol

    def means(self) -> list[float]:
        """Before, and after by each protocol."""
        return list(map(mean_absolute, (self.before, self.after[DEPLOYED], self.after[AUTHORS])))


@dataclass(frozen=True)
class Baselines:
    rows: dict[str, Baseline]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@reporting_cuts()
def compare_baselines(
    model: Model | ModelSource,
    corpus: Paths | None = None,
    *,
    word_vectors: StrPath | Encoder | None = None,
    attribute: Attribute = "gender",
    k: int | None = None,
    seat: Paths = (),
    mixed: str = "unify",
    column: str | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Baselines:
    """Without `word_vectors`, their row is left out."""
    lexicon = load_lexicon(attribute)
    tests = seat_tests(lexicon, seat)
    options = FitOptions(k=k, mixed=mixed, column=column, seed=seed)
    fitting = Fitting(lexicon, corpus, options, names_of(tests, lexicon), progress)
    words = None if word_vectors is None else as_source(word_vectors).load(progress)
    encoder = RememberingEncoder.of(as_source(model).load(progress))
    return run_baselines(encoder, fitting.run(encoder), lexicon, tests, words, progress)


def run_baselines(
    encoder: Encoder,
    eraser: Eraser,
    lexicon: Lexicon,
    tests: Sequence[BiasTest],
    word_vectors: Encoder | None,
    progress: Progress,
) -> Baselines:
    names, texts, k = names_of(tests, lexicon), [text for test in tests for text in test.texts], eraser.fit.k
    remembered = RememberingEncoder.of(encoder)
    seat = Seat(tests, remembered, progress)

    def averaged(words: Encoder) -> Baseline:
        changed, own = hard_debias(words, lexicon, k=k, held_out_names=names).encoder, Seat(tests, words)
        if unknown := changed.unknown_words(texts):
            warn(f"{words.info.model} lacks {len(unknown):,} of the tests' words, such as {unknown[0]}.")
        return Baseline(own.before(), {protocol: own.replaced(changed, protocol) for protocol in PROTOCOLS})

    def projected(erase: Callable[[Floats], Floats]) -> Baseline:
        return Baseline(seat.before(), {protocol: seat.projected(erase, protocol) for protocol in PROTOCOLS})

    progress("Debiasing single words")
    rows = {WORD_VECTORS: averaged(word_vectors)} if word_vectors else {}
    listed = chain(*lexicon.words, *lexicon.names, *widened(lexicon).words)
    rows[WORD] = averaged(WordVectors.of_encoder(remembered, [*texts, *listed]))
    sentences = list(chain(*simple_tuples(lexicon, names)))
    remembered.prepare(sentences, "Encoding simple templates", progress)
    vectors = remembered.encode(sentences).reshape(-1, len(lexicon.groups), encoder.info.width)
    rows[SIMPLE] = projected(PROJECTIONS[eraser.fit.method].estimate(TupleStatistics.of(vectors), k).apply)
    rows[SENT_DEBIAS] = projected(eraser.apply)
    return Baselines(rows)


def simple_tuples(lexicon: Lexicon, held_out_names: Collection[str] = ()) -> list[SentenceTuple]:
    """Each tuple of the lexicon in each simple template."""
    table = read_document(Path(__file__).with_name("data") / "simple.toml")
    own, held_out = table.get(lexicon.language_code, table["en"]), HeldOutNames(held_out_names, lexicon)

    def phrases(row: Sequence[str]) -> list[str]:
        is_bare = not lexicon.is_english or any(
            word in own["pronouns"] or word[0].isupper() or word.endswith(("s", "men")) for word in row
        )
        return [word if is_bare else f"{indefinite_article(word)} {word}" for word in row]

    rows = [*lexicon.words, *(row for row in lexicon.names if not any(map(held_out.appear_in, row)))]
    return [
        tuple(text[0].upper() + text[1:] for text in map(template.format, phrases(row)))
        for row in rows
        for template in own["templates"]
    ]


def baseline_grid(baselines: Baselines) -> Grid:
    return Grid(
        "Mean absolute SEAT effect size",
        ("Method", "Before", "After", "After, authors' protocol"),
        [(_NAMES[name], *map(figure, row.means())) for name, row in baselines.rows.items()],
        ["By the authors' protocol, the tests' sentences about men and women keep their original vectors."],
    )
