"""Iterative back-translation: two models, low to high blame and back, make each other's examples.

What a step learns from follows from the seed and the step alone, so a run can go on from any checkpoint.
"""

import copy
import errno
import hashlib
import json
import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch.nn.functional import cross_entropy

from unslant.core.atomic import StrPath, staged
from unslant.core.errors import UnslantError, first_line
from unslant.core.progress import Progress
from unslant.core.resuming import hidden_beside
from unslant.italian.tokens import keys
from unslant.news.examples import Labelled
from unslant.news.rewriters.seq2seq.engine import Layout
from unslant.news.rewriters.seq2seq.model import Codec, Ids
from unslant.news.rewriters.seq2seq.settings import HeldOut, Settings

if TYPE_CHECKING:
    pass


Tensors = dict[str, torch.Tensor]

_FORMAT, _VERSION = "unslant.rewriter-checkpoint", 1
_RESTART = "or start again with --restart."

Batch = tuple[Sequence[str], Sequence[Labelled]]  # what a model reads, and what it should write

_MAX_NORM = 1.0  # of the gradient
_SAMPLE = 128  # sentences of each style

_DROPPED, _MASKED = 0.1, 0.2  # shares of the words
_REACH = 3  # no word moves further


@dataclass(frozen=True)
class Stage:
    run: dict[str, Any]  # all that decides the result: weights, sentences and settings
    step: int = 0
    before: dict[str, float] | None = None  # the held-out figures of the untrained model
    scaler: dict[str, Any] | None = None  # the loss scale, under fp16


def checkpoint_for(out: StrPath) -> Path:
    """In a hidden folder beside the result, which also catches what a kill leaves of the next one."""
    return hidden_beside(out, "training") / "checkpoint.safetensors"


def save_checkpoint(file: Path, stage: Stage, state: Tensors) -> None:
    state = {name: tensor.detach().cpu().contiguous() for name, tensor in state.items()}
    record = json.dumps(asdict(stage), sort_keys=True)
    metadata = {"format": _FORMAT, "format_version": str(_VERSION), "stage": record}
    with staged(file, folder=False, force=True) as draft:
        try:
            save_file(state, draft, metadata | {"sha256": _checksum(record, state)})
        except SafetensorError as error:
            raise OSError(errno.EIO, first_line(error)) from error


def load_checkpoint(file: Path, run: dict[str, Any]) -> tuple[Stage, Tensors] | None:
    """None if there is none. One of another run is refused, since it may hold days of work."""
    if not file.exists():
        return None
    try:
        with safe_open(file, framework="pt") as opened:
            metadata = opened.metadata() or {}
            if metadata.get("format") != _FORMAT:
                raise ValueError("it is not a rewriter's checkpoint")
            if (version := int(metadata["format_version"])) > _VERSION:
                raise UnslantError(f"{file} has format version {version}. Upgrade unslant, {_RESTART}")
            stage = Stage(**json.loads(metadata["stage"]))
            _check_run(file, stage.run, run)
            # Copies, since Windows would refuse to replace a file that the optimiser still has mapped.
            state = {name: opened.get_tensor(name).clone() for name in opened.keys()}  # noqa: SIM118 (not a dict)
        if _checksum(metadata["stage"], state) != metadata["sha256"]:
            raise ValueError("its checksum does not match")
    except UnslantError:
        raise
    except (SafetensorError, AttributeError, KeyError, OSError, TypeError, ValueError) as error:
        raise UnslantError(f"{file} is damaged ({first_line(error)}). Put back a copy, {_RESTART}") from error
    return stage, state


def _check_run(file: Path, saved: dict[str, Any], run: dict[str, Any]) -> None:
    differences = [
        f"other {key}" if key in ("weights", "sentences") else f"{key.replace('_', ' ')} {saved.get(key)}"
        for key in run
        if saved.get(key) != run[key]
    ]
    if differences:
        raise UnslantError(
            f"{file} is of an unfinished run with {', '.join(differences)}. Repeat that command, {_RESTART}"
        )


def _checksum(record: str, state: Tensors) -> str:
    digest = hashlib.sha256(record.encode())
    for name, tensor in sorted(state.items()):
        digest.update(name.encode())
        digest.update(tensor.reshape(-1).numpy().data)
    return digest.hexdigest()


class ModelPair(torch.nn.Module):
    """Only the decoders learn. All else is frozen, and so is held in memory once."""

    def __init__(self, model: Any, codec: Codec, layout: Layout) -> None:
        super().__init__()
        model.requires_grad_(False).get_decoder().requires_grad_(True)
        # The decoder's embeddings are the encoder's and the output layer's too: moving them moves all three.
        for shared in (model.get_encoder(), model.get_input_embeddings(), model.get_output_embeddings()):
            shared.requires_grad_(False)
        frozen = {id(weight): weight for weight in model.parameters() if not weight.requires_grad}
        self.to_high, self.to_low = model, copy.deepcopy(model, frozen)
        self.codec, self.layout = codec, layout

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for model in (self.to_high, self.to_low):
            model.get_encoder().eval()  # a decoder should learn from what it will be given in use
        return self

    def learning(self) -> dict[str, torch.nn.Parameter]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def fitting(self, sentences: Sequence[Labelled]) -> list[Labelled]:
        """Those within the token limit. Cut ones would teach a model to drop a sentence's end."""
        if not sentences:
            return []
        texts = [each.text for each in sentences]
        sources = self.codec.sources([self.layout.source(each.text, each.case) for each in sentences])
        return [
            each
            for each, source, target in zip(sentences, sources, self.codec.targets(texts), strict=True)
            if max(len(source), len(target)) <= self.codec.limit
        ]

    def token_counts(self, sentences: Sequence[Labelled]) -> list[int]:
        """How many tokens of each a model has to predict."""
        return [len(target) - 1 for target in self.codec.targets([each.text for each in sentences])]

    def transfer(self, sentences: Sequence[Labelled], longest: int) -> list[str]:
        """Sentences of one style, in the other. `longest` counts tokens, and stops a model that rambles."""
        model = self.to_low if sentences[0].is_high else self.to_high
        sources = self._sources([each.text for each in sentences], sentences)
        limit = min(self.codec.limit, longest * 3 // 2 + 8)
        return [best.text for [best] in self.codec.write(model, sources, 1, limit)]

    def forward(self, *batches: Batch) -> torch.Tensor:
        """Each examples's loss, summed over its tokens."""
        return torch.stack([self._loss(*examples) for examples in batches])

    def _loss(self, texts: Sequence[str], sentences: Sequence[Labelled]) -> torch.Tensor:
        model = self.to_high if sentences[0].is_high else self.to_low
        sources, mask = self.codec.padded(self._sources(texts, sentences), model.device)
        targets, is_token = self.codec.padded(self.codec.targets([s.text for s in sentences]), model.device)
        logits = model(
            input_ids=sources,
            attention_mask=mask,
            decoder_input_ids=targets[:, :-1].contiguous(),
            use_cache=False,
        ).logits
        labels = targets.masked_fill(is_token == 0, -100)[:, 1:]
        return cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="sum")

    def _sources(self, texts: Sequence[str], sentences: Sequence[Labelled]) -> list[Ids]:
        """Both models are given the facts. A model's own text may run long, and then loses words."""
        cases = [each.case for each in sentences]
        sources = self.codec.sources(list(map(self.layout.source, texts, cases)))
        for row, (text, case) in enumerate(zip(texts, cases, strict=True)):
            while len(sources[row]) > self.codec.limit and text:
                text = text[: len(text) * 9 // 10].rpartition(" ")[0]
                [sources[row]] = self.codec.sources([self.layout.source(text, case)])
        return sources


class Learner:
    def __init__(
        self, models: ModelPair, sentences: Sequence[Labelled], settings: Settings, accelerator: Any
    ) -> None:
        self.models, self.settings, self.accelerator = models, settings, accelerator
        self.styles = [[each for each in sentences if each.is_high == high] for high in (False, True)]
        self.weights = models.to(accelerator.device).learning()
        self.adam = torch.optim.Adam(self.weights.values(), fused=accelerator.device.type in ("cpu", "cuda"))
        if getattr(models.to_high.config, "decoder_layerdrop", 0):  # a dropped layer gets no gradient
            from accelerate import DistributedDataParallelKwargs

            accelerator.ddp_handler = DistributedDataParallelKwargs(find_unused_parameters=True)
        self.parallel, self.optimizer = accelerator.prepare(models, self.adam)

    def learn(self, step: int) -> None:
        settings, accelerator = self.settings, self.accelerator
        rank, processes = accelerator.process_index, accelerator.num_processes
        to_damage = len(range(rank, settings.damaged_at(step), processes))
        batches, tokens = [], []
        self.models.eval()
        for style in self.styles:
            batch = batch_at(style, step, settings.batch_size, settings.seed)
            counts, own = self.models.token_counts(batch), batch[rank::processes]
            batches.append((self._sources(own, step, to_damage, max(counts)), own))
            tokens.append(sum(counts))

        self.models.train()
        # Dropout is seeded anew at each step, so a checkpoint needs no generator's state.
        torch.manual_seed(int(np.random.SeedSequence([settings.seed, step, rank]).generate_state(1)[0]))
        losses = self.parallel(*batches)
        # Gradients are averaged over processes: this makes them those of the whole batch.
        loss = (losses / losses.new_tensor(tokens)).sum() * processes
        if not math.isfinite(accelerator.reduce(loss.detach()).item()):
            raise UnslantError(
                f"the loss is not a number at step {step + 1}. "
                "Lower --learning-rate, or give --precision fp32."
            )
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(self.weights.values(), _MAX_NORM)
        self.adam.param_groups[0]["lr"] = settings.rate_at(step)
        self.optimizer.step()
        self.optimizer.zero_grad()

    def _sources(self, sentences: Sequence[Labelled], step: int, to_damage: int, longest: int) -> list[str]:
        """What a model must turn back into `sentences`.

        Two pretrained models copy, and would only teach each other to go on copying. So each first
        learns to mend damaged sentences of its own style, which makes it lean to that style.
        """
        mask = self.models.codec.tokenizer.special_tokens_map.get("mask_token")
        texts = [damaged(each.text, mask, step, self.settings.seed) for each in sentences[:to_damage]]
        if others := sentences[to_damage:]:
            with self.accelerator.autocast():
                texts += self.models.transfer(others, longest)
        return texts

    def state(self) -> Tensors:
        state: Tensors = {f"weight/{name}": weight for name, weight in self.weights.items()}
        for name, weight in self.weights.items():
            state |= {f"{part}/{name}": value for part, value in self.adam.state.get(weight, {}).items()}
        return state

    def restore(self, state: Tensors) -> None:
        moments = {}
        for place, (name, weight) in enumerate(self.weights.items()):
            weight.data.copy_(state[f"weight/{name}"])
            if f"step/{name}" in state:
                # Cloned, since a loaded tensor may be a view of the file, which the next one replaces.
                parts = ("step", "exp_avg", "exp_avg_sq")
                moments[place] = {part: state[f"{part}/{name}"].clone() for part in parts}
        self.adam.load_state_dict(self.adam.state_dict() | {"state": moments})


@dataclass(frozen=True)
class Loop:
    learner: Learner
    held_out: Sequence[Labelled]
    checkpoint: Path
    progress: Progress

    def start(self, run: dict[str, Any], *, restart: bool) -> Stage:
        accelerator = self.learner.accelerator
        saved = None if restart else load_checkpoint(self.checkpoint, run)
        steps = accelerator.gather(torch.tensor([saved[0].step if saved else 0], device=accelerator.device))
        if steps.min() != steps.max():
            raise UnslantError(f"not every machine sees {self.checkpoint}. Put --out on a disk they share.")
        if saved is None:
            before = self.measure()
            return Stage(run, before=asdict(before) if before else None)
        stage, state = saved
        self.learner.restore(state)
        if accelerator.scaler and stage.scaler:
            accelerator.scaler.load_state_dict(stage.scaler)
        return stage

    def finish(self, stage: Stage, checkpoint_steps: int) -> None:
        settings, accelerator = self.learner.settings, self.learner.accelerator
        with torch.random.fork_rng(devices=[]):  # the caller's own generator stays as it was
            for step in range(stage.step, settings.steps):
                task = "Denoising" if settings.denoises_at(step) else "Back-translating"
                self.progress(f"{task}, step", step, settings.steps)
                self.learner.learn(step)
                # After the last too: saving the result may yet fail.
                is_due = (step + 1) % checkpoint_steps == 0 or step + 1 == settings.steps
                if is_due and accelerator.is_main_process:
                    scaler = accelerator.scaler.state_dict() if accelerator.scaler else None
                    reached = replace(stage, step=step + 1, scaler=scaler)
                    save_checkpoint(self.checkpoint, reached, self.learner.state())

    def measure(self) -> HeldOut | None:
        """Every process does the same work, so that none waits long enough to time out."""
        learner = self.learner
        size = -(-learner.settings.batch_size // learner.accelerator.num_processes)
        with learner.accelerator.autocast():
            return measure(learner.models, self.held_out, size, self.progress)


def measure(
    models: "ModelPair", sentences: Sequence[Labelled], batch_size: int, progress: Progress
) -> HeldOut | None:
    """None without a low-blame sentence."""
    import torch

    low, high = ([each for each in sentences if each.is_high == is_high] for is_high in (False, True))
    if not low:
        return None
    models.eval()
    samples = [random.Random(0).sample(style, min(_SAMPLE, len(style))) for style in (low, high)]
    loss, tokens, rewrites = 0.0, 0, list[str]()
    for sample in samples:
        for start in range(0, len(sample), batch_size):
            progress("Checking on held-out sentences", len(rewrites), sum(map(len, samples)))
            batch = sample[start : start + batch_size]
            counts = models.token_counts(batch)
            texts = models.transfer(batch, max(counts))
            with torch.no_grad():
                loss += models((texts, batch)).item()
            tokens += sum(counts)
            rewrites += texts
    pairs = [(keys(each.text), keys(rewrite)) for each, rewrite in zip(samples[0], rewrites, strict=False)]
    return HeldOut(
        round_trip_loss=loss / tokens,
        changed=fmean(old != new for old, new in pairs),
        words_kept=fmean((Counter(old) & Counter(new)).total() / max(1, len(old)) for old, new in pairs),
    )


def batch_at(sentences: Sequence[Labelled], step: int, size: int, seed: int) -> list[Labelled]:
    """Each sentence comes once in every pass, and each pass has an order of its own."""
    places = (divmod(place, len(sentences)) for place in range(step * size, (step + 1) * size))
    return [sentences[_order(len(sentences), seed, passes)[place]] for passes, place in places]


@lru_cache(maxsize=8)
def _order(count: int, seed: int, passes: int) -> list[int]:
    return list(np.random.default_rng([seed, passes]).permutation(count).tolist())


def damaged(text: str, mask: str | None, step: int, seed: int) -> str:
    """Words dropped, masked and moved, after Lample et al. (2019)."""
    chance = random.Random(f"{seed} {step} {text}")
    words = []
    for place, word in enumerate(text.split()):
        draw = chance.random()
        if draw >= _DROPPED + _MASKED or (draw >= _DROPPED and mask):
            kept = word if draw >= _DROPPED + _MASKED else str(mask)
            words.append((place + chance.uniform(0, _REACH + 1), kept))
    return " ".join(word for _, word in sorted(words)) or text
