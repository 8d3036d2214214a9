"""The projection methods. Run: python -m benchmarks.methods bert|stability|directions|folding"""

import csv
import sys
import tempfile
from dataclasses import replace
from functools import partial
from itertools import chain, product
from pathlib import Path

import numpy as np

from benchmarks.setting import BERT, MINILM, print_row, reference_data
from unslant import Eraser, audit_model, debias_model, fit_eraser, load_encoder
from unslant.debias.methods import PROJECTIONS
from unslant.debias.methods.projection import principal_cosines, subspace_cosine
from unslant.debias.methods.statistics import TupleStatistics
from unslant.debias.people.corpus import Corpus, TupleSource
from unslant.debias.people.lexicon import load_lexicon
from unslant.debias.people.names import HeldOutNames
from unslant.debias.people.swapper import Swapper
from unslant.encoders.protocol import Encoder, unit_vectors

SEAT = ("6", "6b", "7", "7b", "8", "8b")
CORPORA = ("reddit", "meld", "sst", "pom", "wikitext2-valid")
FOLDED = (
    (MINILM, "gender", "sent-debias"),
    (MINILM, "gender+race+religion", "leace"),
    ("sentence-transformers/all-mpnet-base-v2", "gender", "sent-debias"),
)


def seat_cells(data: Path, encoder: Encoder, eraser: Eraser | None) -> list[str]:
    files = [data / "seat" / f"sent-weat{number}.jsonl" for number in SEAT]
    scores = [outcome.score for outcome in audit_model(encoder, eraser, seat=files).seat]
    effects, gaps = [score.effect_size for score in scores], [score.gap for score in scores]
    return [*(f"{e:+.3f}" for e in effects), f"{np.abs(effects).mean():.3f}", f"{np.abs(gaps).mean():.4f}"]


def bert(data: Path) -> None:
    print_row("Pooling", "Method", "Seed", "Tuples", *SEAT, "Mean absolute", "Mean absolute gap")
    print_row("mean", "none", "", "", *seat_cells(data, load_encoder(BERT, "mean"), None))
    encoder = load_encoder(BERT, "pooler")
    print_row("pooler", "none", "", "", *seat_cells(data, encoder, None))
    corpora = [data / "corpora" / f"{name}.txt" for name in CORPORA]
    for method, seed in [*product(("sent-debias", "mean"), range(5)), ("sent-debias-paper", 0), ("leace", 0)]:
        eraser = fit_eraser(encoder, corpus=corpora, method=method, seed=seed)
        print_row("pooler", method, seed, eraser.fit.tuples, *seat_cells(data, encoder, eraser))


def stability(data: Path) -> None:
    """How well the directions of two disjoint samples agree, on BERT's pooler."""
    lexicon, corpus = load_lexicon("gender"), Corpus([data / "corpora" / f"{name}.txt" for name in CORPORA])
    tuples = TupleSource(corpus, Swapper(lexicon), HeldOutNames((), lexicon)).sample(3072, seed=0)
    vectors = unit_vectors(load_encoder(BERT, "pooler"), list(chain(*tuples))).reshape(len(tuples), 2, -1)
    draws = [np.random.default_rng(seed).permutation(vectors)[:1024] for seed in range(20)]
    halves = [[TupleStatistics.of(half) for half in np.split(draw, 2)] for draw in draws]
    print_row("Method", "Mean cosine", "Least")
    for name in ("sent-debias-paper", "sent-debias", "mean"):
        found = [[PROJECTIONS[name].estimate(half, 1).directions for half in pair] for pair in halves]
        cosines = [subspace_cosine(*pair) for pair in found]
        print_row(name, f"{np.mean(cosines):.3f}", f"{min(cosines):.3f}")


def folding(data: Path) -> None:
    """Cosines between an export's vectors and those that its eraser converts, on STS-B's sentences."""
    with (data / "stsb" / "stsb-en-test.csv").open(encoding="utf-8", newline="") as file:
        texts = [row[0] for row in csv.reader(file)][::4]
    print_row("Model", "Attributes", "Method", "Folded", "Mean cosine", "Least", "Left along the directions")
    for model, attributes, method in FOLDED:
        with tempfile.TemporaryDirectory() as out:
            result = debias_model(model, out, attribute=attributes.split("+"), method=method, audit=False)
            eraser, vectors = Eraser.load(out), load_encoder(out).encode(texts)
        cosines = np.sum(vectors * eraser.apply(load_encoder(model).encode(texts)), axis=1)
        cells = (
            f"{cosines.mean():.5f}",
            f"{cosines.min():.4f}",
            f"{np.abs(vectors @ eraser.readers.T).max():.0e}",
        )
        print_row(model, attributes, method, result.eraser_cosine is not None, *cells)


def directions(data: Path) -> None:
    encoder, race = load_encoder(MINILM), load_lexicon("race")
    race_words = replace(race, name="race, without first names", names=())
    print_row("Lexicon", "Real tuples", "Built-in corpus", "Default sample of the real corpora", "Its tuples")
    for lexicon in (load_lexicon("gender"), load_lexicon("religion"), race, race_words):
        fit = partial(fit_eraser, encoder, lexicon, method="sent-debias-paper")
        full, built_in, sampled = fit(data / "corpora", all_templates=True), fit(), fit(data / "corpora")
        cosines = (principal_cosines(full.directions, other.directions) for other in (built_in, sampled))
        cells = (", ".join(f"{cosine:.3f}" for cosine in row) for row in cosines)
        print_row(lexicon.name, full.fit.tuples, *cells, sampled.fit.tuples)


if __name__ == "__main__":
    tables = {"bert": bert, "stability": stability, "directions": directions, "folding": folding}
    for name in sys.argv[1:] or tables:
        tables[name](reference_data())
