"""Train a sequence-to-sequence rewriter on unpaired sentences, by iterative back-translation."""

import json
import warnings
from argparse import ArgumentParser, Namespace
from dataclasses import asdict, fields
from typing import TYPE_CHECKING

from unslant.cli import news_options, options
from unslant.cli.status import Status
from unslant.news.rewriters.seq2seq.processes import is_main_process
from unslant.news.rewriters.seq2seq.settings import (
    BASE_MODEL,
    CHECKPOINT_STEPS,
    PRECISIONS,
    VARIANTS,
    Settings,
    flag,
)

if TYPE_CHECKING:
    from unslant.news.rewriters.seq2seq.training import TrainedRewriter

_NUMBERS = (
    ("steps", int, "updates of both models"),
    ("denoising_steps", int, "how many of them, at the start, mend damaged sentences instead"),
    ("batch_size", int, "sentences of each style in a step, over all processes"),
    ("learning_rate", float, "at its peak"),
    ("warmup_steps", int, "until the peak"),
    ("decay_power", float, "of the polynomial decay after it"),
    ("token_limit", int, "longer sentences are left out"),
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data",
        nargs="?",
        metavar="DATA",
        help="a table with text and blame (low or high), a folder from `unslant study pairs`, or a copy of "
        "gossminn/responsibility-perspective-transfer (default: rpt in $UNSLANT_DATA)",
    )
    parser.add_argument("--out", required=True, metavar="DIR", help="the new model's folder")
    parser.add_argument("--force", action="store_true", help="replace what unslant wrote in DIR")
    parser.add_argument("--json", action="store_true", help="print one JSON object instead of a table")
    parser.add_argument(
        "--test", metavar="FILE", help="sentences to hold out (default: a twentieth, by case)"
    )
    parser.add_argument("--model", default=BASE_MODEL, help=f"to start from (default: {BASE_MODEL})")
    parser.add_argument(
        "--variant",
        choices=VARIANTS,
        default="base",
        help="the sentence alone (default), or with its case's facts after or before it",
    )
    group = parser.add_argument_group("schedule")
    for name, kind, meaning in _NUMBERS:
        default = getattr(Settings, name)
        shown = "a tenth" if default is None else default
        metavar = "N" if kind is int else "X"
        group.add_argument(
            flag(name), type=kind, default=default, metavar=metavar, help=f"{meaning} (default: {shown})"
        )
    options.add_seed(parser)
    group = parser.add_argument_group("running")
    options.add_device(group)
    group.add_argument(
        "--precision", choices=PRECISIONS, help="(default: bf16 on a GPU that has it, or fp32)"
    )
    group.add_argument(
        "--checkpoint-steps",
        type=int,
        default=CHECKPOINT_STEPS,
        metavar="N",
        help=f"between checkpoints, from which the same command goes on (default: {CHECKPOINT_STEPS})",
    )
    group.add_argument("--restart", action="store_true", help="ignore an unfinished run's checkpoint")


def run(arguments: Namespace, status: Status) -> None:
    from unslant.news.rewriters.seq2seq.training import train_rewriter

    if not is_main_process():
        status.stop()
        warnings.simplefilter("ignore")
    settings = Settings(**{field.name: getattr(arguments, field.name) for field in fields(Settings)})
    names = ("model", "test", "device", "precision", "checkpoint_steps", "restart", "force")
    given = {name: getattr(arguments, name) for name in names}
    result = train_rewriter(
        news_options.take_corpus(arguments), arguments.out, settings, progress=status, **given
    )
    status.stop()
    if is_main_process():
        print(json.dumps(asdict(result), default=str) if arguments.json else _summary(result))


def _summary(result: "TrainedRewriter") -> str:
    lines = []
    if (before := result.before) and (after := result.after):
        lines += [
            f"{'Held out':18} {'before':>7} {'after':>7}",
            f"{'round-trip loss':18} {before.round_trip_loss:7.2f} {after.round_trip_loss:7.2f}",
            f"{'sentences changed':18} {before.changed:7.0%} {after.changed:7.0%}",
            f"{'words kept':18} {before.words_kept:7.0%} {after.words_kept:7.0%}\n",
        ]
    lines.append(
        f"Trained on {result.low_sentences:,} low and {result.high_sentences:,} high sentences; "
        f"{result.held_out_sentences:,} were held out, and {result.too_long:,} too long."
    )
    if result.resumed_at:
        lines.append(f"Went on from step {result.resumed_at:,}.")
    return "\n".join([*lines, f"Rewriter: {result.folder}"])
