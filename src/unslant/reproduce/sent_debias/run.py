"""`unslant reproduce sent-debias`."""

import shutil
from functools import partial
from pathlib import Path

from unslant.core.atomic import StrPath, check_target
from unslant.core.errors import UnslantError, unknown_choice, warn
from unslant.core.progress import Progress, about, silent
from unslant.core.resuming import hidden_beside
from unslant.debias.audit.check import View
from unslant.debias.audit.concepts import ConceptMap, built_in_concepts
from unslant.debias.methods import AS_PUBLISHED
from unslant.encoders.load import load_encoder
from unslant.encoders.protocol import Encoder, TokenEncoder
from unslant.encoders.remembering import RememberingEncoder
from unslant.encoders.window import reporting_cuts
from unslant.encoders.word_vectors import WordVectors
from unslant.reproduce.classifiers.training import tunable
from unslant.reproduce.experiments.ablation import ablate
from unslant.reproduce.experiments.baselines import run_baselines
from unslant.reproduce.experiments.seat import DEPLOYED, check_protocol
from unslant.reproduce.sent_debias.columns import measure_column
from unslant.reproduce.sent_debias.material import Material, read_material
from unslant.reproduce.sent_debias.paper import ELMO, PRETRAINED, paper
from unslant.reproduce.sent_debias.report import save_report
from unslant.reproduce.sent_debias.result import SentDebiasReproduction
from unslant.reproduce.sent_debias.scales import BERT, SCALES, Scale
from unslant.reproduce.sent_debias.tasks import Workshop, debiased_versions, examine


@reporting_cuts()
def reproduce_sent_debias(
    data: StrPath,
    out: StrPath,
    *,
    scale: str = "cpu",
    model: StrPath | None = None,
    pooling: str | None = None,
    elmo: StrPath | None = None,
    word_vectors: StrPath | None = None,
    protocol: str = DEPLOYED,
    seed: int = 0,
    keep_work: bool = False,
    force: bool = False,
    device: str | None = None,
    trust_remote_code: bool = False,
    progress: Progress = silent,
) -> SentDebiasReproduction:
    """Write the paper's tables and figures to `out`.

    Checkpoints, tuned models and vectors are kept beside `out` until the end, so a second call resumes.
    """
    if scale not in SCALES:
        raise unknown_choice("scale", scale, SCALES)
    check_protocol(protocol)
    check_target(out, folder=True, force=force, inputs=filter(None, (data, model, elmo, word_vectors)))
    settings = SCALES[scale]
    material = read_material(data, settings, seed, progress)

    load = partial(load_encoder, device=device, trust_remote_code=trust_remote_code, progress=progress)
    words, recurrent = (None if name is None else load(name) for name in (word_vectors, elmo))
    if words and not isinstance(words, WordVectors):
        raise UnslantError(f"{word_vectors} is no file of word vectors. Give one for --word-vectors.")
    if isinstance(recurrent, TokenEncoder):
        recurrent.encode_tokens(["test"])  # fail now, and not after the hours of fine-tuning
    model = model or settings.model
    encoder = tunable(load(model, pooling or ("pooler" if model == BERT else "model")))

    work = hidden_beside(out, "sent-debias")
    work.mkdir(parents=True, exist_ok=True)
    workshop = Workshop(work, device, trust_remote_code)
    try:
        result = _measure(encoder, recurrent, words, material, settings, protocol, seed, workshop, progress)
        progress("Writing the report")
        save_report(result, Path(out), force=force)
    except KeyboardInterrupt:
        warn(f"the work so far is kept in {work}. Run the same command again to resume.")
        raise
    if not keep_work:
        shutil.rmtree(work, ignore_errors=True)
    return result


def _measure(
    encoder: Encoder,
    elmo: Encoder | None,
    words: Encoder | None,
    material: Material,
    scale: Scale,
    protocol: str,
    seed: int,
    workshop: Workshop,
    progress: Progress,
) -> SentDebiasReproduction:
    own = about(PRETRAINED, progress)
    base, columns = RememberingEncoder(workshop.cached(encoder, own)), {}
    columns[PRETRAINED], erasers = measure_column(base, material, seed, own)
    eraser = erasers["sent-debias"]
    baselines = run_baselines(base, eraser, material.gender, material.seat, words, own)
    concepts = ConceptMap.of("gender", built_in_concepts("gender"), View(base, eraser).texts, base.encode)

    tasks, ablations = {}, {}
    for task in material.tasks:
        own = about(task.name, progress)
        plain = workshop.fine_tuned(encoder, task, own)
        tuned = RememberingEncoder(plain.encoder)
        ablations[task.name] = ablate(
            tuned, material.templates, material.seat, AS_PUBLISHED, None, protocol, own
        )
        columns[task.name], erasers = measure_column(tuned, material, seed, own)
        versions = debiased_versions(plain, erasers, task, scale.head_rows, own)
        tasks[task.name] = examine(versions, task, material.gender, own)

    elmo_tasks = {}
    if elmo:
        own = about(ELMO, progress)
        columns[ELMO], erasers = measure_column(
            RememberingEncoder(workshop.cached(elmo, own)), material, seed, own
        )
        for task in material.tasks:
            if task.name in paper()["table5"][ELMO]:
                own = about(f"{ELMO}, {task.name}", progress)
                versions = workshop.lstms(elmo, erasers["sent-debias"], task, own)
                elmo_tasks[task.name] = examine(versions, task, material.gender, own)
    models = (encoder.info, elmo.info if elmo else None, words.info if words else None)
    return SentDebiasReproduction(
        scale.name, *models, protocol, seed, columns, baselines, tasks, elmo_tasks, ablations, concepts
    )
