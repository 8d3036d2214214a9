"""BERT's recipe for training a classifier, resumable: AdamW, a warm-up, then a straight decline."""

import math
import time
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from unslant.core.errors import UnslantError, first_line, warn
from unslant.core.fingerprints_v1 import Record, fingerprint_v1
from unslant.core.progress import Progress
from unslant.core.resuming import fingerprint, read_checkpoint
from unslant.core.savefile import SaveFormat
from unslant.debias.training_state import restore_training, training_state
from unslant.encoders.batching import batches_by_budget
from unslant.encoders.protocol import Text
from unslant.encoders.runtime import token_budget
from unslant.reproduce.classifiers.settings import Training

SAVE_EVERY_SECONDS = 240.0
_FORMAT = SaveFormat("classifier-training", version=1, remedy="Training starts again.")
_WARM_UP_SHARE = 0.1
_WEIGHT_DECAY = 0.01
_BATCHES_SORTED_TOGETHER = 50


@dataclass(frozen=True)
class Lesson:
    """What a network is trained on."""

    texts: Sequence[Text]
    targets: Sequence[int]
    lengths: Sequence[int]  # in tokens
    origin: object  # all else that decides the result, such as the first weights


def epoch_batches(lengths: Sequence[int], size: int, seed: int, epoch: int) -> list[list[int]]:
    """Every row once. Rows of like length share a batch, since padding would take half of a CPU's time."""
    rng = np.random.default_rng([seed, epoch])
    order, pool, batches = rng.permutation(len(lengths)).tolist(), size * _BATCHES_SORTED_TOGETHER, []
    for start in range(0, len(order), pool):
        rows = sorted(order[start : start + pool], key=lengths.__getitem__)
        batches += [rows[at : at + size] for at in range(0, len(rows), size)]
    return [batches[at] for at in rng.permutation(len(batches))]


def train(
    network: torch.nn.Module, lesson: Lesson, training: Training, checkpoint: Path | None, progress: Progress
) -> None:
    """`network` takes texts to logits. With `checkpoint`, the state is saved there, and resumed from it."""
    named = [(name, weight) for name, weight in network.named_parameters() if weight.requires_grad]
    matrices, others = ({n: w for n, w in named if (w.dim() > 1) == wanted} for wanted in (True, False))
    weights, device = matrices | others, named[0][1].device
    groups: list[dict[str, Any]] = [
        {"params": list(matrices.values()), "weight_decay": _WEIGHT_DECAY},
        {"params": list(others.values()), "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(groups, fused=device.type in ("cpu", "cuda"))
    data = (tuple(lesson.texts), list(lesson.targets), list(lesson.lengths), lesson.origin)
    run, first = fingerprint(data, astuple(training)), 0
    v1 = fingerprint_v1(Record("Lesson", data), Record("Training", astuple(training)))
    if checkpoint and (saved := read_checkpoint(_FORMAT, checkpoint, run, lambda _, r: r.get("run") == v1)):
        first = saved[1]["step"]
        restore_training(weights, optimizer, saved[0], first)
        del saved
    batches = [
        batch
        for epoch in range(training.epochs)
        for batch in epoch_batches(lesson.lengths, training.batch_size, training.seed, epoch)
    ]
    stage, saved_at = f"Training, resumed at step {first}" if first else "Training", time.monotonic()
    network.train()
    try:
        with torch.random.fork_rng([device] if device.type == "cuda" else []):
            for step in range(first, len(batches)):
                progress(stage, step, len(batches))
                torch.manual_seed(int(fingerprint_v1(training.seed, step), 16))  # the same after a resume
                _add_gradients(network, lesson, batches[step], device)
                torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
                for group in optimizer.param_groups:
                    group["lr"] = training.rate * _share(step, len(batches))
                optimizer.step()
                optimizer.zero_grad()
                if checkpoint and time.monotonic() - saved_at >= SAVE_EVERY_SECONDS:
                    record = {"run": run, "step": step + 1}
                    _FORMAT.write(checkpoint, training_state(weights, optimizer), record, force=True)
                    saved_at = time.monotonic()
    except KeyboardInterrupt:
        if checkpoint and checkpoint.exists():
            warn(f"training is saved in {checkpoint}. Run the same command again to resume.")
        raise
    except RuntimeError as error:
        raise UnslantError(
            f"training failed ({first_line(error)}). If memory ran out, give --max-tokens or --device cpu."
        ) from error
    network.eval()


def _add_gradients(network: torch.nn.Module, lesson: Lesson, batch: list[int], device: torch.device) -> None:
    """In parts, so that a batch of long texts takes no more memory than one of short texts."""
    for part in batches_by_budget([lesson.lengths[at] for at in batch], token_budget(device)):
        rows = [batch[at] for at in part]
        logits = network([lesson.texts[at] for at in rows])
        targets = torch.tensor([lesson.targets[at] for at in rows], device=device)
        loss = torch.nn.functional.cross_entropy(logits, targets, reduction="sum") / len(batch)
        if not math.isfinite(loss.item()):
            raise UnslantError("training diverged. Give a smaller --learning-rate.")
        torch.autograd.backward(loss)


def _share(step: int, steps: int) -> float:
    warm_up = max(1.0, _WARM_UP_SHARE * steps)
    return min((step + 1) / warm_up, (steps - step) / max(1.0, steps - warm_up), 1.0)
