"""The classifiers that torch trains: a transformer with a linear layer, and the paper's LSTM for ELMo.

Both follow BERT's recipe, and resume: AdamW, a warm-up, then a straight decline.
"""

import math
import time
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import astuple
from typing import Any

import numpy as np
import torch

from unslant.core.errors import UnslantError, first_line, warn
from unslant.core.fingerprints_v1 import Record, fingerprint_v1
from unslant.core.progress import Progress
from unslant.core.resuming import fingerprint, read_checkpoint, restore_training, training_state
from unslant.core.savefile import Arrays, SaveFormat
from unslant.core.vectors import Floats
from unslant.debias.eraser import Eraser
from unslant.encoders.protocol import Encoder, Text, TokenEncoder
from unslant.encoders.runtime import batches_by_budget, chosen_device, token_budget
from unslant.encoders.transformer import TransformerEncoder, token_window, vectors_with_gradients
from unslant.encoders.window import count_cuts, reporting_cuts
from unslant.reproduce.classifiers.examples import parts_of
from unslant.reproduce.classifiers.heads import LinearHead, Training, TrainingJob

SAVE_EVERY_SECONDS = 240.0
_FORMAT = SaveFormat("classifier-training", version=1, remedy="Training starts again.")
_WARM_UP_SHARE = 0.1
_WEIGHT_DECAY = 0.01
_BATCHES_SORTED_TOGETHER = 50
_INITIAL_DEVIATION = 0.02  # BERT's
_DROPOUT = 0.1
HIDDEN = 512
_KEPT_FLOATS = 750_000_000  # 3 GB, which holds SST-2 in ELMo's vectors
_STEP = 256


def epoch_batches(lengths: Sequence[int], size: int, seed: int, epoch: int) -> list[list[int]]:
    """Batch every row once. Rows of like length go together, or padding takes half of a CPU's time."""
    rng = np.random.default_rng([seed, epoch])
    order, pool, batches = rng.permutation(len(lengths)).tolist(), size * _BATCHES_SORTED_TOGETHER, []
    for start in range(0, len(order), pool):
        rows = sorted(order[start : start + pool], key=lengths.__getitem__)
        batches += [rows[at : at + size] for at in range(0, len(rows), size)]
    return [batches[at] for at in rng.permutation(len(batches))]


def train(network: torch.nn.Module, job: TrainingJob, lengths: list[int], origin: object) -> None:
    """Train `network`, which takes texts to logits.

    `lengths` are the rows' tokens. `origin` is all else that decides the result, such as the first weights.
    """
    training, checkpoint = job.training, job.checkpoint
    named = [(name, weight) for name, weight in network.named_parameters() if weight.requires_grad]
    matrices, others = ({n: w for n, w in named if (w.dim() > 1) == wanted} for wanted in (True, False))
    weights, device = matrices | others, named[0][1].device
    groups: list[dict[str, Any]] = [
        {"params": list(matrices.values()), "weight_decay": _WEIGHT_DECAY},
        {"params": list(others.values()), "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(groups, fused=device.type in ("cpu", "cuda"))
    data = (job.rows.texts, job.targets, lengths, origin)
    run, first = fingerprint(data, astuple(training)), 0
    v1 = fingerprint_v1(Record("Lesson", data), Record("Training", astuple(training)))
    if checkpoint and (saved := read_checkpoint(_FORMAT, checkpoint, run, lambda _, r: r.get("run") == v1)):
        first = saved[1]["step"]
        restore_training(weights, optimizer, saved[0], first)
        del saved
    batches = [
        batch
        for epoch in range(training.epochs)
        for batch in epoch_batches(lengths, training.batch_size, training.seed, epoch)
    ]
    stage, saved_at = f"Training, resumed at step {first}" if first else "Training", time.monotonic()
    network.train()
    try:
        with torch.random.fork_rng([device] if device.type == "cuda" else []):
            for step in range(first, len(batches)):
                job.progress(stage, step, len(batches))
                torch.manual_seed(int(fingerprint_v1(training.seed, step), 16))  # the same after a resume
                _add_gradients(network, job, batches[step], lengths)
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
            f"training failed ({first_line(error)}). Short of memory, give `max_tokens=` or `device='cpu'`."
        ) from error
    network.eval()


def _add_gradients(network: torch.nn.Module, job: TrainingJob, batch: list[int], lengths: list[int]) -> None:
    """Work in parts, so that a batch of long texts takes no more memory than one of short texts."""
    device = next(network.parameters()).device
    for part in batches_by_budget([lengths[at] for at in batch], token_budget(device)):
        rows = [batch[at] for at in part]
        logits = network([job.rows.texts[at] for at in rows])
        targets = torch.tensor([job.targets[at] for at in rows], device=device)
        loss = torch.nn.functional.cross_entropy(logits, targets, reduction="sum") / len(batch)
        if not math.isfinite(loss.item()):
            raise UnslantError("training diverged. Give a smaller `learning_rate=`.")
        torch.autograd.backward(loss)


def _share(step: int, steps: int) -> float:
    warm_up = max(1.0, _WARM_UP_SHARE * steps)
    return min((step + 1) / warm_up, (steps - step) / max(1.0, steps - warm_up), 1.0)


class _TransformerNetwork(torch.nn.Module):
    def __init__(
        self, encoder: TransformerEncoder, classes: int, training: Training, eraser: Eraser | None
    ) -> None:
        super().__init__()
        self.model = deepcopy(encoder.model).requires_grad_()
        self.width, self.scale, self.eraser = encoder.info.width, training.logit_scale, eraser
        drawn = torch.randn(classes, self.width, generator=torch.Generator().manual_seed(training.seed))
        self.weight = torch.nn.Parameter((_INITIAL_DEVIATION * drawn).to(self.model.device))
        self.bias = torch.nn.Parameter(torch.zeros(classes, device=self.model.device))

    def forward(self, texts: Sequence[Text]) -> torch.Tensor:
        vectors = vectors_with_gradients(self.model, texts, self.width)
        vectors = torch.nn.functional.dropout(vectors, _DROPOUT, self.training)
        vectors = self.eraser.apply(vectors) if self.eraser else torch.nn.functional.normalize(vectors)
        return self.scale * vectors @ self.weight.T + self.bias


def fine_tune(
    encoder: TransformerEncoder, job: TrainingJob, through: Eraser | None = None
) -> tuple[TransformerEncoder, LinearHead]:
    """Train a copy of `encoder` and a linear layer. `through` projects every vector before that layer."""
    texts, training = job.rows.texts, job.training
    network = _TransformerNetwork(encoder, max(job.targets) + 1, training, through)
    own_limit = network.model.max_seq_length
    limit = min(filter(None, (own_limit, training.max_tokens)), default=None)
    network.model.max_seq_length = limit
    with reporting_cuts("the training rows"):
        count_cuts(encoder.info.model, token_window(network.model, None, encoder.prompt), texts)
    lengths = [min(count, limit or count) for count in encoder.token_counts(texts)]
    origin = (encoder.info.weights, encoder.info.pooling, through and through.readers.tolist())
    train(network, job, lengths, origin)
    network.model.max_seq_length = own_limit
    weight, bias = (tensor.detach().cpu().numpy() for tensor in (network.weight, network.bias))
    tuned = encoder.with_model(network.model, f"{encoder.info.model}, fine-tuned")
    return tuned, LinearHead(network.scale * weight, bias, reads_pairs_whole=True)


class TimeSteps:
    """An encoder's token vectors. Each epoch asks for them again, so as many as fit are kept."""

    def __init__(self, encoder: Encoder, room: int = _KEPT_FLOATS) -> None:
        if not isinstance(encoder, TokenEncoder):
            raise UnslantError(f"{encoder.info.model} gives no vector for each token. Use `mode='frozen'`.")
        self.encoder, self._room = encoder, room
        self._kept: dict[str, Floats] = {}

    def of(self, sentences: Sequence[str]) -> list[Floats]:
        new = [sentence for sentence in dict.fromkeys(sentences) if sentence not in self._kept]
        found = dict(zip(new, self.encoder.encode_tokens(new) if new else [], strict=True))
        for sentence, steps in found.items():
            if not len(steps):  # no word is known, and an LSTM needs a step
                found[sentence] = np.zeros((1, self.encoder.info.width), dtype=np.float32)
            if self._room > 0:
                self._kept[sentence], self._room = found[sentence], self._room - steps.size
        return [found[sentence] if sentence in found else self._kept[sentence] for sentence in sentences]

    def lengths(self, texts: Sequence[Text], progress: Progress) -> list[int]:
        sentences = sorted({sentence for text in texts for sentence in parts_of(text)}, key=len)
        lengths: dict[str, int] = {}
        for start in range(0, len(sentences), _STEP):
            progress("Encoding the training rows", start, len(sentences))
            batch = sentences[start : start + _STEP]
            lengths.update(zip(batch, map(len, self.of(batch)), strict=True))
        return [sum(lengths[sentence] for sentence in parts_of(text)) for text in texts]


class LstmHead(torch.nn.Module):
    def __init__(self, width: int, features: int, classes: int) -> None:
        super().__init__()
        self.lstm = torch.nn.LSTM(width, HIDDEN)
        self.output = torch.nn.Linear(features, classes)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "LstmHead":
        classes, features = arrays["output.weight"].shape
        layers = cls(arrays["lstm.weight_ih_l0"].shape[1], features, classes)
        layers.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        return layers

    def logits(self, encoder: Encoder, eraser: Eraser | None, texts: Sequence[Text]) -> Floats:
        with torch.no_grad():
            return np.asarray(_LstmNetwork(self, TimeSteps(encoder), eraser, None)(texts).cpu())

    def arrays(self) -> Arrays:
        return {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}


class _LstmNetwork(torch.nn.Module):
    def __init__(self, layers: LstmHead, steps: TimeSteps, eraser: Eraser | None, limit: int | None) -> None:
        super().__init__()
        self.layers, self.steps, self.eraser, self.limit = layers, steps, eraser, limit

    def forward(self, texts: Sequence[Text]) -> torch.Tensor:
        first, *second = map(self._last_states, zip(*map(parts_of, texts), strict=True))
        if second:  # as the linear head joins a pair
            first = torch.cat([first, second[0], (first - second[0]).abs(), first * second[0]], dim=1)
        logits: torch.Tensor = self.layers.output(first)
        return logits

    def _last_states(self, sentences: Sequence[str]) -> torch.Tensor:
        sequences = [steps[: self.limit] for steps in self.steps.of(sentences)]
        if self.eraser:
            sequences = [self.eraser.apply(steps, normalize=False) for steps in sequences]
        tensors = list(map(self.layers.output.weight.new_tensor, sequences))
        _, (states, _) = self.layers.lstm(torch.nn.utils.rnn.pack_sequence(tensors, enforce_sorted=False))
        last: torch.Tensor = states[0]
        return last


def train_lstm(steps: TimeSteps, eraser: Eraser | None, job: TrainingJob) -> LstmHead:
    """Train an LSTM and a linear layer on time steps that are each debiased."""
    info = steps.encoder.info
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(job.training.seed)
        layers = LstmHead(info.width, 4 * HIDDEN if job.rows.are_pairs else HIDDEN, max(job.targets) + 1)
    network = _LstmNetwork(layers.to(chosen_device(job.device)), steps, eraser, job.training.max_tokens)
    origin = (info.weights or info.model, eraser and eraser.readers.tolist())
    train(network, job, steps.lengths(job.rows.texts, job.progress), origin)
    return layers
