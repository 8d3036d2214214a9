"""How close texts come to their references, on every metric of content."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from unslant.core.errors import warn
from unslant.core.progress import Progress
from unslant.core.vectors import Floats
from unslant.encoders.protocol import Encoder, unit_vectors
from unslant.encoders.window import reporting_cuts
from unslant.italian.tokens import canonical
from unslant.news.study.evaluation.comet import NOT_ASKED_FOR, Comet, CometMissingError, Triple
from unslant.news.study.evaluation.overlap import Overlap
from unslant.news.study.evaluation.results import METRICS, Figures

_BATCH = 256


class Closeness:
    """Measures each (source, text, reference) once, however many systems wrote the same."""

    def __init__(
        self,
        triples: Iterable[Triple],
        overlap: Overlap,
        encoder: Encoder | None,
        comet: Comet | None,
        progress: Progress,
    ) -> None:
        self.unmeasured: dict[str, str] = {}
        self._figures: dict[Triple, dict[str, float]] = {triple: {} for triple in triples}
        for done, (triple, figures) in enumerate(self._figures.items()):
            progress("Comparing words", done, len(self._figures))
            figures["bleu"] = overlap.bleu(triple.mt, triple.ref)
            figures["rouge"] = overlap.rouge(triple.mt, triple.ref)
        written = [triple for triple in self._figures if triple.mt]
        self._add_cosines(written, encoder, progress)
        self._add_comet(written, comet, progress)

    def mean(self, triples: Iterable[Triple]) -> Figures:
        return mean_of([self._figures[triple] for triple in triples], METRICS)

    @reporting_cuts()
    def _add_cosines(self, triples: Sequence[Triple], encoder: Encoder | None, progress: Progress) -> None:
        if encoder is None:
            self.unmeasured["embedding"] = "it was switched off"
            return
        typed = {text: canonical(text) for triple in triples for text in (triple.mt, triple.ref)}
        texts = sorted(set(typed.values()), key=lambda text: (len(text), text))
        vectors: dict[str, Floats] = {}
        for start in range(0, len(texts), _BATCH):
            progress("Embedding sentences", start, len(texts))
            batch = texts[start : start + _BATCH]
            vectors.update(zip(batch, unit_vectors(encoder, batch), strict=True))
        for triple in triples:
            self._figures[triple]["embedding"] = float(vectors[typed[triple.mt]] @ vectors[typed[triple.ref]])

    def _add_comet(self, triples: Sequence[Triple], comet: Comet | None, progress: Progress) -> None:
        if comet is None:
            self.unmeasured["comet"] = NOT_ASKED_FOR
            return
        progress(f"Running COMET on {len(triples):,} comparisons")
        try:
            for triple, score in zip(triples, comet.score(triples) if triples else [], strict=True):
                self._figures[triple]["comet"] = score
        except CometMissingError as reason:
            self.unmeasured["comet"] = str(reason)
            warn(f"COMET is not measured: {reason}.")


def mean_of(rows: Sequence[Figures], names: Iterable[str]) -> Figures:
    """Of each name, over the rows that have a figure for it."""
    columns = {name: [value for row in rows if (value := row.get(name)) is not None] for name in names}
    return {name: fmean(values) if values else None for name, values in columns.items()}
