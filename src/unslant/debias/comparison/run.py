"""Fits and audits every method, encoding each text with the base model once."""

from collections.abc import Sequence

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, unknown_choice, warn
from unslant.core.files.texts import Paths, as_paths
from unslant.core.progress import Progress, about, silent
from unslant.debias.attributes import Attributes, described, load_lexicons
from unslant.debias.audit.plan import SEARCH_KINDS, TOP_K, AuditOptions, AuditPlan
from unslant.debias.audit.readings import moves
from unslant.debias.audit.result import Audit
from unslant.debias.audit.run import run_tests
from unslant.debias.comparison.advice import recommend
from unslant.debias.comparison.result import CONTROL, NONE, Comparison, Row
from unslant.debias.fit import FitOptions, JointFitting, refuse_standard_input
from unslant.debias.pipeline import ALL_METHODS
from unslant.debias.tuning.run import Tuning, can_tune
from unslant.debias.tuning.settings import TUNE, TuneOptions
from unslant.encoders.cache import MemoryCachedEncoder
from unslant.encoders.endpoint import Endpoint
from unslant.encoders.load import Model, ModelSource
from unslant.encoders.runtime import TORCH
from unslant.encoders.window import reporting_cuts


@reporting_cuts()
def compare_methods(
    model: Model,
    attribute: Attributes = "gender",
    corpus: Paths | None = None,
    *,
    methods: Sequence[str] = ALL_METHODS,
    pooling: str = "model",
    max_steps: int | None = None,
    keep_topic: float | None = None,
    mixed: str = "unify",
    column: str | None = None,
    seat: Paths = (),
    queries: Paths = (),
    documents: Paths = (),
    pairs: StrPath | None = None,
    top_k: int = TOP_K,
    seed: int = 0,
    device: str | None = None,
    trust_remote_code: bool = False,
    backend: str = TORCH,
    endpoint: Endpoint | str | None = None,
    query_prefix: str | None = None,
    document_prefix: str | None = None,
    progress: Progress = silent,
) -> Comparison:
    """Nothing is saved: `debias_model` with the same options makes the model that a row describes."""
    methods = _checked(methods)
    corpus, lexicons = None if corpus is None else as_paths(corpus), load_lexicons(attribute)
    refuse_standard_input(corpus, "once for each method")
    progress("Writing the tests")
    tests = AuditPlan(
        lexicons,
        AuditOptions(
            seat=seat,
            queries=queries,
            documents=documents,
            column=column,
            pairs=pairs,
            top_k=top_k,
            only=(*SEARCH_KINDS, "seat"),
        ),
    )
    if not any(test.kind == "ranking" for test in tests.checks):
        raise UnslantError("the lexicon has no words and too few names for a ranking. Add some words to it.")
    held_out = tests.held_out_names()
    fittings = {
        method: JointFitting(
            lexicons, corpus, FitOptions(method, mixed=mixed, column=column, seed=seed), held_out, progress
        )
        for method in methods
        if method != TUNE
    }
    options = TuneOptions(max_steps, keep_topic, mixed, column, seed)
    tuning = Tuning(lexicons, corpus, options, held_out, progress) if TUNE in methods else None

    encoder = ModelSource(
        model, pooling, device, trust_remote_code, backend, endpoint, query_prefix, document_prefix
    ).load(progress)
    base, audits = MemoryCachedEncoder.of(encoder), dict[str, Audit]()
    for method, fitting in fittings.items():
        audits[method] = run_tests(
            base, fitting.run(base), tests, seed, about(method, progress), with_control=not audits
        )
    if tuning and audits and not can_tune(encoder):
        warn(f"{encoder.info.model} is not a plain transformer in torch, so the method {TUNE!r} is left out.")
    elif tuning:
        tuned = tuning.run(encoder).encoder
        audits[TUNE] = run_tests(
            tuned, None, tests, seed, about(TUNE, progress), before=base, with_control=not audits
        )

    first = next(iter(audits.values()))
    rows = [Row.of(method, audit) for method, audit in audits.items()]
    untouched, control = Row.of(NONE, first, "before"), Row.of(CONTROL, first, "control")
    is_biased = any(row.before and moves(row.before) for row in first.ranking if not row.is_noise_floor)
    recommended, advice = recommend(untouched, rows, is_biased=is_biased)
    return Comparison(
        encoder.info, described(lexicons)["lexicon"], (untouched, control, *rows), recommended, advice, audits
    )


def _checked(methods: Sequence[str]) -> list[str]:
    methods = methods.lower().replace(",", " ").split() if isinstance(methods, str) else methods
    for method in methods or [""]:
        if method not in ALL_METHODS:
            raise unknown_choice("method", method, ALL_METHODS)
    return list(dict.fromkeys(methods))
