"""Trains a rewriter from sentences that are labelled low or high in blame, and not paired."""

import errno
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from unslant._version import __version__
from unslant.core.atomic import StrPath, check_target, staged
from unslant.core.errors import UnslantError, first_line, warn
from unslant.core.extras import require_extra
from unslant.core.progress import Progress, silent
from unslant.encoders.locate import locate
from unslant.news.case import Case
from unslant.news.rewriters.seq2seq import record
from unslant.news.rewriters.seq2seq.held_out import HeldOut
from unslant.news.rewriters.seq2seq.layout import Layout
from unslant.news.rewriters.seq2seq.processes import accelerated
from unslant.news.rewriters.seq2seq.sentences import Split, check_styles, read_split
from unslant.news.rewriters.seq2seq.settings import BASE_MODEL, CHECKPOINT_STEPS, Settings, check_at_least

if TYPE_CHECKING:
    from unslant.news.rewriters.seq2seq.directions import Directions

_NOT_RECORDED = ("folder", "settings", "resumed_at")


@dataclass(frozen=True)
class TrainedRewriter:
    folder: Path
    settings: Settings
    low_sentences: int
    high_sentences: int
    too_long: int  # left out of training
    held_out_sentences: int
    held_out_cases: tuple[str, ...]
    before: HeldOut | None  # None where no low-blame sentence is held out
    after: HeldOut | None
    resumed_at: int  # 0 for a run that was not interrupted
    processes: int


def train_rewriter(
    data: StrPath,
    out: StrPath,
    settings: Settings | None = None,
    *,
    model: StrPath = BASE_MODEL,
    test: StrPath | None = None,
    device: str | None = None,
    precision: str | None = None,
    checkpoint_steps: int = CHECKPOINT_STEPS,
    restart: bool = False,
    force: bool = False,
    progress: Progress = silent,
) -> TrainedRewriter:
    """Write to `out` a transformers model that raises blame. A repeated call goes on from the checkpoint.

    Under a launcher every process makes this call and gets the result; the main one alone writes.
    """
    settings = settings or Settings()
    require_extra("seq2seq")
    check_at_least("checkpoint_steps", checkpoint_steps, 1)
    target = check_target(out, folder=True, force=force, inputs=filter(None, (data, test, model)))
    progress("Reading sentences")
    split = read_split(data, test, settings.seed)
    _check_split(split, data, settings)
    progress(f"Loading {model}")
    base = locate(str(model))

    from unslant.news.rewriters.seq2seq.checkpoint import checkpoint_for
    from unslant.news.rewriters.seq2seq.directions import Directions
    from unslant.news.rewriters.seq2seq.learner import Learner
    from unslant.news.rewriters.seq2seq.loading import load_model
    from unslant.news.rewriters.seq2seq.loop import Loop

    with accelerated(device, precision) as accelerator:
        check_at_least("batch_size", settings.batch_size, accelerator.num_processes)
        directions = Directions(*load_model(base, settings.token_limit), Layout(settings.variant))
        train, held_out = directions.fitting(split.train), directions.fitting(split.held_out)
        check_styles(train, data, f"those of over {directions.codec.limit} tokens (--token-limit)")
        run = {"weights": base.weights_hash(), "sentences": split.fingerprint(), **asdict(settings)}
        loop = Loop(
            Learner(directions, train, settings, accelerator), held_out, checkpoint_for(out), progress
        )
        stage = loop.start(run, restart=restart)
        loop.finish(stage, checkpoint_steps)
        high = sum(each.is_high for each in train)
        result = TrainedRewriter(
            folder=target,
            settings=settings,
            low_sentences=len(train) - high,
            high_sentences=high,
            too_long=len(split.train) - len(train),
            held_out_sentences=len(held_out),
            held_out_cases=tuple(sorted({each.case_id for each in split.held_out} - {""})),
            before=HeldOut(**stage.before) if stage.before else None,
            after=loop.measure(),
            resumed_at=stage.step,
            processes=accelerator.num_processes,
        )
        if accelerator.is_main_process:
            progress("Saving the model")
            origin = {"unslant": __version__, "model": base.name, "revision": base.revision, **run}
            figures = {key: value for key, value in asdict(result).items() if key not in _NOT_RECORDED}
            _save(
                directions,
                record.Record(settings.variant, directions.codec.limit, origin | figures),
                out,
                force,
            )
            shutil.rmtree(loop.checkpoint.parent, ignore_errors=True)
    return result


def _check_split(split: Split, data: StrPath, settings: Settings) -> None:
    check_styles(split.train, data, "the held-out cases")
    layout = Layout(settings.variant)
    with_facts = sum(layout.facts(each.case) != layout.facts(Case()) for each in split.train)
    if settings.variant != "base" and not with_facts:
        raise UnslantError(
            f"{data} has no case cards, from which {settings.variant} takes its facts. "
            "Add columns such as victim and perpetrator, or give --variant base."
        )
    if all(each.is_high for each in split.held_out):
        warn(f"{data} is too small to hold out a case with low blame, so nothing is measured. Give --test.")


def _save(directions: "Directions", described: record.Record, out: StrPath, force: bool) -> None:
    """The model that lowers blame has done its work, and is not kept."""
    from unslant.encoders.runtime import quiet_transformers

    with staged(out, folder=True, force=force) as draft, quiet_transformers():
        try:
            directions.to_high.save_pretrained(draft)
            directions.codec.tokenizer.save_pretrained(draft)
        except OSError:
            raise
        except Exception as error:  # safetensors and tokenizers report a full disk in their own ways
            raise OSError(errno.EIO, first_line(error)) from error
        (draft / record.FILE).write_text(described.as_json(), encoding="utf-8")
