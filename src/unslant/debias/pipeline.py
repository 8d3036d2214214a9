"""The whole job: fit or tune, audit, export, verify."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from unslant.core.atomic import StrPath, check_target, staged
from unslant.core.errors import UnslantError, unknown_choice
from unslant.core.extras import require_extra
from unslant.core.files.texts import Paths, as_paths, read_entries
from unslant.core.progress import Progress, silent
from unslant.core.resuming import hidden_beside
from unslant.core.shards.tasks import Ray, check_ray
from unslant.debias.attributes import Attributes, as_attributes, load_lexicons
from unslant.debias.audit.plan import TOP_K, AuditOptions, AuditPlan
from unslant.debias.audit.result import Audit
from unslant.debias.audit.run import run_tests
from unslant.debias.delivery import Change, check_deliverable, deliver
from unslant.debias.eraser import Eraser
from unslant.debias.fit import FitOptions, JointFitting
from unslant.debias.hard_debias import HARD_DEBIAS, HardDebiased, hard_debias
from unslant.debias.methods import METHODS, PROJECTIONS
from unslant.debias.tuning.checkpoint import checkpoint_for
from unslant.debias.tuning.run import Tuned, Tuning
from unslant.debias.tuning.settings import TUNE, TuneInfo, TuneOptions
from unslant.encoders.endpoint import Endpoint
from unslant.encoders.load import Model, ModelSource
from unslant.encoders.locate import find_word_vectors
from unslant.encoders.protocol import Encoder
from unslant.encoders.runtime import TORCH
from unslant.encoders.window import reporting_cuts

REPORT_FILE = "report.html"
ALL_METHODS = (*METHODS, TUNE)  # for sentence encoders

_PROJECTION_OPTIONS = ("-k", "--all-templates", "--corpus", "--backend", "--endpoint", "--onnx", "--ray")
_OPTIONS = {TUNE: ("--max-steps", "--keep-topic", "--corpus", "--onnx"), HARD_DEBIAS: ("-k", "--keep-words")}


@dataclass(frozen=True)
class Debiased:
    folder: Path
    eraser: Eraser | None  # of a projection method; it holds any earlier steps too
    audit: Audit | None
    export_difference: float  # the largest, between the reloaded model's vectors and those intended
    tuning: TuneInfo | None = None
    words: HardDebiased | None = None
    has_model: bool = True  # for ELMo, an endpoint or a function, the folder holds the eraser alone
    # If the eraser is in the model's weights: the least cosine between the two's vectors, on a sample.
    eraser_cosine: float | None = None
    needs_sentence_transformers: bool = False  # a projection is a layer, which other runtimes would skip


@reporting_cuts()
def debias_model(
    model: Model,
    out: StrPath,
    *,
    attribute: Attributes = "gender",
    corpus: Paths | None = None,
    method: str = "sent-debias",
    k: int | None = None,
    pooling: str = "model",
    all_templates: bool = False,
    max_steps: int | None = None,
    keep_topic: float | None = None,
    keep_words: Paths = (),
    mixed: str = "unify",
    column: str | None = None,
    seed: int = 0,
    audit: bool = True,
    seat: Paths = (),
    queries: Paths = (),
    documents: Paths = (),
    pairs: StrPath | None = None,
    top_k: int = TOP_K,
    force: bool = False,
    device: str | None = None,
    trust_remote_code: bool = False,
    backend: str = TORCH,
    endpoint: Endpoint | str | None = None,
    query_prefix: str | None = None,
    document_prefix: str | None = None,
    onnx: bool = False,
    ray: Ray = False,
    progress: Progress = silent,
) -> Debiased:
    """Write to `out` a model that loads where the old one did, with its card and report.

    `onnx` adds the whole model as one graph.
    """
    given: dict[str, object] = {"-k": k, "--all-templates": all_templates or None, "--corpus": corpus}
    given |= {"--max-steps": max_steps, "--keep-topic": keep_topic, "--keep-words": keep_words or None}
    given |= {
        "--backend": backend != TORCH or None,
        "--endpoint": endpoint,
        "--onnx": onnx or None,
        "--ray": ray or None,
    }
    _check_options(method, given)
    check_ray(ray)
    if onnx:
        require_extra("onnx")
    source = ModelSource(
        model, pooling, device, trust_remote_code, backend, endpoint, query_prefix, document_prefix
    )
    corpus, attributes = None if corpus is None else as_paths(corpus), as_attributes(attribute)
    seat, queries, documents, keep_words = map(as_paths, (seat, queries, documents, keep_words))
    inputs = (model, *attributes, *(corpus or ()), *seat, *queries, *documents, *keep_words, pairs)
    check_target(
        out, folder=True, force=force, inputs=[p for p in inputs if isinstance(p, str | os.PathLike)]
    )
    if find_word_vectors(str(model)):
        require_extra("words")
    lexicons = load_lexicons(attributes)
    tests = None
    if audit:
        progress("Writing the tests")
        tests = AuditPlan(
            lexicons,
            AuditOptions(
                seat=seat, queries=queries, documents=documents, column=column, pairs=pairs, top_k=top_k
            ),
        )
    held_out, checkpoint = tests.held_out_names() if tests else set(), checkpoint_for(out)
    job: Callable[[Encoder], Change]
    sample: list[str] = []
    if method == TUNE:
        tuning = TuneOptions(max_steps, keep_topic, mixed, column, seed)
        job = partial(Tuning(lexicons, corpus, tuning, held_out, progress).run, checkpoint=checkpoint)
    elif method == HARD_DEBIAS:
        keep = list(read_entries(keep_words, None, ("word", "words"))) if keep_words else []
        job = partial(hard_debias, attribute=lexicons, k=k, keep=keep, held_out_names=held_out)
    else:
        options = FitOptions(method, k, all_templates, mixed, column, seed)
        fitting = JointFitting(lexicons, corpus, options, held_out, progress)
        on_ray = partial(fitting.run_on_ray, model=source, folder=hidden_beside(out, "shards"), ray=ray)
        job, sample = on_ray if ray else fitting.run, fitting.examples

    encoder = source.load(progress, on_cpu=bool(ray))
    # The export is made from the model's own modules, whatever ran it.
    base = encoder if backend == TORCH else replace(source, backend=TORCH, device="cpu").load(progress)
    from unslant.debias.audit.report import render_report

    check_deliverable(base, is_pooling_chosen=pooling != "model", onnx=onnx)
    change = job(encoder)

    def auditing(folded: Encoder | None) -> Audit | None:
        if not tests:
            return None
        if isinstance(change, Eraser):
            return run_tests(base if folded else encoder, change, tests, seed, progress, folded=folded)
        return run_tests(change.encoder, None, tests, seed, progress, before=encoder)

    with staged(out, folder=True, force=force) as draft:
        delivery = deliver(base, change, sample, auditing, draft, progress, onnx=onnx)
        if delivery.audit:
            (draft / REPORT_FILE).write_text(render_report(delivery.audit), encoding="utf-8")
    if isinstance(change, Tuned):
        checkpoint.unlink(missing_ok=True)
    return Debiased(
        Path(out).expanduser(),
        delivery.eraser,
        delivery.audit,
        delivery.difference or 0.0,
        change.info if isinstance(change, Tuned) else None,
        change if isinstance(change, HardDebiased) else None,
        has_model=delivery.difference is not None,
        eraser_cosine=delivery.cosine,
        needs_sentence_transformers=delivery.has_erasing_layer,
    )


def _check_options(method: str, given: Mapping[str, object]) -> None:
    if method not in (*PROJECTIONS, TUNE, HARD_DEBIAS):
        raise unknown_choice("method", method, (*ALL_METHODS, HARD_DEBIAS))
    for flag, value in given.items():
        if value is not None and flag not in _OPTIONS.get(method, _PROJECTION_OPTIONS):
            raise UnslantError(f"{flag} is no option of the method {method!r}. Leave it out.")
