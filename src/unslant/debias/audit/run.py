"""A model, and perhaps what it was before a change -> Audit."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from unslant._version import __version__
from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, warn
from unslant.core.progress import Progress, silent
from unslant.core.vectors import Floats, unit
from unslant.debias.attributes import Attributes
from unslant.debias.audit.check import Check, Unmeasurable, View
from unslant.debias.audit.concepts import Concept, ConceptMap
from unslant.debias.audit.plan import ALL_KINDS, AuditOptions, AuditPlan
from unslant.debias.audit.resampling import interval
from unslant.debias.audit.result import Audit, Outcome
from unslant.debias.audit.suite import ATTRIBUTES
from unslant.debias.eraser import Eraser, as_eraser
from unslant.encoders.cache import MemoryCachedEncoder
from unslant.encoders.load import Model, ModelSource
from unslant.encoders.locate import is_classifier
from unslant.encoders.protocol import DOCUMENT, Encoder, ModelInfo, spans_read
from unslant.encoders.window import reporting_cuts
from unslant.encoders.word_vectors import WordVectors

_FEWEST_CONCEPTS = 4


def audit_model(
    model: Model,
    eraser: StrPath | Eraser | None = None,
    *,
    before: Model | None = None,
    pooling: str | None = None,
    attributes: Attributes = ATTRIBUTES,
    seed: int = 0,
    progress: Progress = silent,
    **options: Any,
) -> Audit:
    """Test a model, and what changed: by `eraser`, or since the model `before`, if either is given.

    `pooling` defaults to the eraser's if it was fitted on this model, and otherwise to the model's own.
    `query_prefix` and `document_prefix` replace the model's own prompts.
    """
    progress("Writing the tests")
    source = replace(ModelSource.take(model, options), pooling=pooling or "model")
    tests = AuditPlan(attributes, AuditOptions(**options))
    eraser = None if eraser is None else as_eraser(eraser)
    earlier = None if before is None else replace(source, model=before).load(progress)
    encoder = source.load(progress)
    if not (eraser or pooling) and (folder := getattr(encoder, "folder", None)) and is_classifier(folder):
        raise UnslantError(
            f"{folder.name} is a classifier or a cross-encoder: its scores come from a head of its own, and "
            "from no cosine. Give an embedding model, or --pooling to audit the vectors under that head."
        )
    if eraser and not pooling and (own := eraser.pooling_for(encoder.info)):
        encoder = replace(source, pooling=own).load(progress)
    return run_tests(encoder, eraser, tests, seed, progress, before=earlier)


@reporting_cuts()
def run_tests(
    encoder: Encoder,
    eraser: Eraser | None,
    plan: AuditPlan,
    seed: int = 0,
    progress: Progress = silent,
    *,
    before: Encoder | None = None,
    folded: Encoder | None = None,
    with_control: bool = True,
) -> Audit:
    """`folded` is `encoder` with `eraser` in its weights, and is measured in place of the two."""
    if eraser:
        eraser.check_model(encoder.info)
    remembered = MemoryCachedEncoder.of(encoder)
    original = control = None
    if before or eraser:
        original = View(MemoryCachedEncoder.of(before or remembered))
        erase = _random_eraser(eraser.fit.k if eraser else 1, original.encoder.info.width, seed % 2**64)
        control = View(original.encoder, erase, original) if with_control else None
    erased: Any = partial(eraser.apply, normalize=True) if eraser else None  # it is overloaded for tensors
    delivered = View(remembered, erased, original)
    if folded:
        delivered = View(MemoryCachedEncoder(folded), None, original)

    checks = [check for check in plan.checks if original or not check.needs_original]
    views = [view for view in (original, delivered) if view]
    progress("Finding what the model reads")
    spans = partial(_read_by_all, list(dict.fromkeys(view.encoder for view in views)))
    checks = [check.within(spans) if check.within else check for check in checks]
    for view in views:
        view.prepare(checks, progress)

    outcomes, unmeasurable = [], []
    for done, check in enumerate(checks):
        progress("Scoring the tests", done, len(checks))
        signature = _signature(check, encoder.info, eraser, seed)
        try:
            outcomes.append(_outcome(check, signature, delivered, control, seed % 2**64))
        except Unmeasurable:
            unmeasurable.append(check.name)
    _tell_of_missing_words(remembered.encoder, checks, unmeasurable)
    by_kind: dict[str, Any] = {kind: tuple(row for row in outcomes if row.kind == kind) for kind in ALL_KINDS}
    maps = _concept_maps([check for check in checks if check.name not in unmeasurable], delivered)
    return Audit(encoder.info, eraser, seed, **by_kind, before=before.info if before else None, maps=maps)


def _read_by_all(encoders: Sequence[MemoryCachedEncoder], documents: Sequence[str]) -> list[range]:
    """Before and after must be tested on the same texts."""
    spans = [spans_read(encoder.for_role(DOCUMENT).window, documents) for encoder in encoders]
    return [min(each, key=len) for each in zip(*spans, strict=True)]


def _concept_maps(checks: Sequence[Check], view: View) -> tuple[ConceptMap, ...]:
    concepts: dict[str, list[Concept]] = {}
    for check in checks:
        concepts.setdefault(check.attribute or "your tests", []).extend(check.concepts)
    before = view.original.texts if view.original else None
    maps = (ConceptMap.of(name, listed, view.texts, before) for name, listed in concepts.items() if listed)
    return tuple(found for found in maps if len(found.concepts) >= _FEWEST_CONCEPTS)


def _tell_of_missing_words(encoder: Encoder, checks: Sequence[Check], unmeasurable: Sequence[str]) -> None:
    name = encoder.info.model
    if checks and len(unmeasurable) == len(checks):
        raise UnslantError(f"{name} has too few of the tests' words for any test. Check their language.")
    texts = (text for check in checks for text in (*check.texts, *check.queries, *check.documents))
    if isinstance(encoder, WordVectors) and (unknown := encoder.unknown_words(texts)):
        left_out = f" Left out: {', '.join(dict.fromkeys(unmeasurable))}." if unmeasurable else ""
        warn(
            f"{name} lacks {len(unknown):,} of the tests' words, such as {', '.join(unknown[:5])}. "
            f"They are skipped, as they are in any text that it encodes.{left_out}"
        )


def _outcome(check: Check, signature: str, view: View, control: View | None, seed: int) -> Outcome[Any]:
    score, gaps = check.measure(view, seed)
    heading = (check.name, check.kind, check.description, check.source, check.attribute, check.sample_size)
    outcome = Outcome(*heading, signature, score)
    if view.original is None:
        return outcome
    before, gaps_before = check.measure(view.original, seed)
    changes = (interval(np.abs(new) - np.abs(old)) for new, old in zip(gaps, gaps_before, strict=True))
    return replace(
        outcome,
        before=before,
        control=check.measure(control, seed)[0] if control else None,
        gap_change_interval=next(changes, None),
        individual_gap_change_interval=next(changes, None),
    )


def _random_eraser(k: int, width: int, seed: int) -> Callable[[Floats], Floats]:
    directions = np.linalg.qr(np.random.default_rng([seed, 1]).normal(size=(width, min(k, width - 1))))[0]
    return lambda vectors: unit(vectors - vectors @ directions @ directions.T)


def _signature(check: Check, model: ModelInfo, eraser: Eraser | None, seed: int) -> str:
    erased = "none"
    if eraser:
        digest = hashlib.sha256(eraser.directions.tobytes() + eraser.readers.tobytes()).hexdigest()[:8]
        erased = f"{eraser.fit.method},{eraser.fit.lexicon},k={eraser.fit.k}@{digest}"
    parts = {
        check.kind: f"{check.name}@{check.fingerprint}",
        "model": f"{model.model}@{(model.revision or model.weights or 'unknown')[:8]}",
        "pooling": model.pooling,
        "eraser": erased,
        "seed": seed,
        "unslant": __version__,
    }
    return "|".join(f"{key}:{value}" for key, value in parts.items())
