"""Iterative back-translation: two models, low to high blame and back, make each other's examples.

What a step learns from follows from the seed and the step alone, so a run can go on from any checkpoint.
"""

import copy
import errno
import hashlib
import json
import math
import os
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.state import AcceleratorState
from accelerate.utils import parse_flag_from_env, patch_environment
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch.nn.functional import cross_entropy

from unslant.core.atomic import staged
from unslant.core.errors import UnslantError, first_line, unknown_choice
from unslant.core.progress import Progress
from unslant.encoders.runtime import checked_device, quiet_transformers
from unslant.italian.tokens import keys
from unslant.news.examples import Labelled
from unslant.news.rewriters.seq2seq.engine import Layout
from unslant.news.rewriters.seq2seq.model import Codec, Ids
from unslant.news.rewriters.seq2seq.settings import PRECISIONS, HeldOut, Settings

if TYPE_CHECKING:
    pass


Tensors = dict[str, torch.Tensor]

_FORMAT, _VERSION = "unslant.rewriter-checkpoint", 1
_RESTART = "or start again with `restart=True`."

Batch = tuple[Sequence[str], Sequence[Labelled]]  # what a model reads, and what it should write

_MAX_NORM = 1.0  # of the gradient
_SAMPLE = 128  # held-out sentences of each style

_DROPPED, _MASKED = 0.1, 0.2  # shares of the words
_REACH = 3  # no word moves further


@dataclass(frozen=True)
class Stage:
    run: dict[str, Any]  # all that decides the result: weights, sentences and settings
    step: int = 0
    before: dict[str, float] | None = None  # the held-out figures of the untrained model
    scaler: dict[str, Any] | None = None  # the loss scale, under fp16


def save_checkpoint(file: Path, stage: Stage, state: Tensors) -> None:
    """Stream it to the file: for mBART-50 it is gigabytes, which `SaveFormat` would build in memory."""
    state = {name: tensor.detach().cpu().contiguous() for name, tensor in state.items()}
    record = json.dumps(asdict(stage), sort_keys=True)
    metadata = {"format": _FORMAT, "format_version": str(_VERSION), "stage": record}
    with staged(file, folder=False, force=True) as draft:
        try:
            save_file(state, draft, metadata | {"sha256": _checksum(record, state)})
        except SafetensorError as error:
            raise OSError(errno.EIO, first_line(error)) from error


def load_checkpoint(file: Path, run: dict[str, Any]) -> tuple[Stage, Tensors] | None:
    """Read the checkpoint, if there is one. Another run's is refused: it may hold days of work."""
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
    """The two models. Only the decoders learn: all else is frozen, and so is held in memory once."""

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

    def trainable(self) -> dict[str, torch.nn.Parameter]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def within_limit(self, sentences: Sequence[Labelled]) -> list[Labelled]:
        """Keep those within the token limit. Cut ones would teach a model to drop a sentence's end."""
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
        """Count the tokens of each that a model has to predict."""
        return [len(target) - 1 for target in self.codec.targets([each.text for each in sentences])]

    def transfer(self, sentences: Sequence[Labelled], longest: int) -> list[str]:
        """Write sentences of one style in the other. `longest`, in tokens, stops a model that rambles."""
        model = self.to_low if sentences[0].is_high else self.to_high
        sources = self._sources([each.text for each in sentences], sentences)
        limit = min(self.codec.limit, longest * 3 // 2 + 8)
        return [best.text for [best] in self.codec.write(model, sources, 1, limit)]

    def forward(self, *batches: Batch) -> torch.Tensor:
        """Give each batch's loss, summed over its tokens."""
        return torch.stack([self._loss(*batch) for batch in batches])

    def save(self, folder: Path) -> None:
        """Save the model that raises blame. The other has done its work."""
        try:
            with quiet_transformers():
                self.to_high.save_pretrained(folder)
                self.codec.tokenizer.save_pretrained(folder)
        except OSError:
            raise
        except Exception as error:  # safetensors and tokenizers report a full disk in their own ways
            raise OSError(errno.EIO, first_line(error)) from error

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


class Trainer:
    """Takes the steps of a run, from the first or from its checkpoint."""

    def __init__(
        self, models: ModelPair, sentences: Sequence[Labelled], settings: Settings, accelerator: Any
    ) -> None:
        self.models, self.settings, self.accelerator = models, settings, accelerator
        self.styles = _by_style(sentences)
        self.weights = models.to(accelerator.device).trainable()
        self.adam = torch.optim.Adam(self.weights.values(), fused=accelerator.device.type in ("cpu", "cuda"))
        if getattr(models.to_high.config, "decoder_layerdrop", 0):  # a dropped layer gets no gradient
            accelerator.ddp_handler = DistributedDataParallelKwargs(find_unused_parameters=True)
        self.parallel, self.optimizer = accelerator.prepare(models, self.adam)

    def resume(self, checkpoint: Path | None, run: dict[str, Any]) -> Stage | None:
        """Take up the checkpoint's state, if there is one."""
        accelerator, saved = self.accelerator, checkpoint and load_checkpoint(checkpoint, run)
        steps = accelerator.gather(torch.tensor([saved[0].step if saved else 0], device=accelerator.device))
        if steps.min() != steps.max():
            raise UnslantError(f"not every machine sees {checkpoint}. Put `out=` on a disk they share.")
        if not saved:
            return None
        stage, state = saved
        moments = {}
        for place, (name, weight) in enumerate(self.weights.items()):
            weight.data.copy_(state[f"weight/{name}"])
            if f"step/{name}" in state:
                moments[place] = {part: state[f"{part}/{name}"] for part in ("step", "exp_avg", "exp_avg_sq")}
        self.adam.load_state_dict(self.adam.state_dict() | {"state": moments})
        if accelerator.scaler and stage.scaler:
            accelerator.scaler.load_state_dict(stage.scaler)
        return stage

    def train(self, stage: Stage, checkpoint: Path, checkpoint_steps: int, progress: Progress) -> None:
        settings, accelerator = self.settings, self.accelerator
        with torch.random.fork_rng(devices=[]):  # the caller's own generator stays as it was
            for step in range(stage.step, settings.steps):
                task = "Denoising" if settings.denoises_at(step) else "Back-translating"
                progress(f"{task}, step", step, settings.steps)
                self.learn(step)
                # After the last too: saving the result may yet fail.
                is_due = (step + 1) % checkpoint_steps == 0 or step + 1 == settings.steps
                if is_due and accelerator.is_main_process:
                    scaler = accelerator.scaler.state_dict() if accelerator.scaler else None
                    save_checkpoint(checkpoint, replace(stage, step=step + 1, scaler=scaler), self._state())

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
                "Lower `learning_rate=`, or give `precision='fp32'`."
            )
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(self.weights.values(), _MAX_NORM)
        self.adam.param_groups[0]["lr"] = settings.rate_at(step)
        self.optimizer.step()
        self.optimizer.zero_grad()

    def _sources(self, sentences: Sequence[Labelled], step: int, to_damage: int, longest: int) -> list[str]:
        """Make the texts that a model must turn back into `sentences`.

        Two pretrained models copy, and would only teach each other to go on copying. So each first
        learns to mend damaged sentences of its own style, which makes it lean to that style.
        """
        mask = self.models.codec.tokenizer.special_tokens_map.get("mask_token")
        texts = [damaged(each.text, mask, step, self.settings.seed) for each in sentences[:to_damage]]
        if others := sentences[to_damage:]:
            with self.accelerator.autocast():
                texts += self.models.transfer(others, longest)
        return texts

    def _state(self) -> Tensors:
        state: Tensors = {f"weight/{name}": weight for name, weight in self.weights.items()}
        for name, weight in self.weights.items():
            state |= {f"{part}/{name}": value for part, value in self.adam.state.get(weight, {}).items()}
        return state

    def measure(self, held_out: Sequence[Labelled], progress: Progress) -> HeldOut | None:
        """Measure, given a low-blame sentence. Every process does, so that none times out waiting."""
        low, high = _by_style(held_out)
        if not low:
            return None
        models = self.models.eval()
        size = math.ceil(self.settings.batch_size / self.accelerator.num_processes)
        low, high = (random.Random(0).sample(style, min(_SAMPLE, len(style))) for style in (low, high))
        loss, tokens, rewrites = 0.0, 0, list[str]()
        for batch in (style[at : at + size] for style in (low, high) for at in range(0, len(style), size)):
            progress("Checking on held-out sentences", len(rewrites), len(low) + len(high))
            counts = models.token_counts(batch)
            with self.accelerator.autocast(), torch.no_grad():
                texts = models.transfer(batch, max(counts))
                loss += models((texts, batch)).item()
            tokens += sum(counts)
            rewrites += texts
        pairs = [(keys(each.text), keys(rewrite)) for each, rewrite in zip(low, rewrites, strict=False)]
        return HeldOut(
            round_trip_loss=loss / tokens,
            changed=fmean(old != new for old, new in pairs),
            words_kept=fmean((Counter(old) & Counter(new)).total() / max(1, len(old)) for old, new in pairs),
        )


def _by_style(sentences: Sequence[Labelled]) -> list[list[Labelled]]:
    return [[each for each in sentences if each.is_high == is_high] for is_high in (False, True)]


def batch_at(sentences: Sequence[Labelled], step: int, size: int, seed: int) -> list[Labelled]:
    """Each sentence comes once in every pass, and each pass has an order of its own."""
    places = (divmod(place, len(sentences)) for place in range(step * size, (step + 1) * size))
    return [sentences[_order(len(sentences), seed, passes)[place]] for passes, place in places]


@lru_cache(maxsize=8)
def _order(count: int, seed: int, passes: int) -> list[int]:
    return list(np.random.default_rng([seed, passes]).permutation(count).tolist())


def damaged(text: str, mask: str | None, step: int, seed: int) -> str:
    """Drop, mask and move words, after Lample et al. (2019)."""
    chance = random.Random(f"{seed} {step} {text}")
    words = []
    for place, word in enumerate(text.split()):
        draw = chance.random()
        if draw >= _DROPPED + _MASKED or (draw >= _DROPPED and mask):
            kept = word if draw >= _DROPPED + _MASKED else str(mask)
            words.append((place + chance.uniform(0, _REACH + 1), kept))
    return " ".join(word for _, word in sorted(words)) or text


@contextmanager
def accelerated(device: str | None, precision: str | None) -> Iterator[Any]:
    """Set up an `Accelerator`. Precision is by default the launcher's, or bf16 on a GPU that has it."""
    if precision not in (None, *PRECISIONS):
        raise unknown_choice("precision", str(precision), PRECISIONS)
    if device and ":" in device and int(os.environ.get("WORLD_SIZE", "1")) > 1:
        raise UnslantError(f"`device={device!r}` would put every process on one device. Leave it out.")
    if device is None and (parse_flag_from_env("ACCELERATE_USE_CPU") or not torch.accelerator.is_available()):
        device = "cpu"
    kind = torch.device(checked_device(device) or torch.accelerator.current_accelerator() or "cpu").type
    if precision is None:
        has_bf16 = kind == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        launched = os.environ.get("ACCELERATE_MIXED_PRECISION")
        precision = launched if launched in PRECISIONS else "bf16" if has_bf16 else "fp32"
    if precision == "fp16" and kind == "cpu":
        raise UnslantError("fp16 needs a GPU. Give `precision='fp32'` or bf16.")

    # Accelerate keeps its state in the class. One that the caller set up is hers; ours must not outlive us.
    is_ours = not AcceleratorState._shared_state
    try:
        try:
            with patch_environment(**({"accelerate_torch_device": device} if ":" in (device or "") else {})):
                accelerator = Accelerator(cpu=kind == "cpu", mixed_precision=precision.replace("fp32", "no"))
        except ValueError as error:
            remedy = "Check `device=` and `precision=`."
            raise UnslantError(f"Accelerate: {first_line(error)}. {remedy}") from error
        if (sharding := accelerator.distributed_type.value) in ("DEEPSPEED", "FSDP", "MEGATRON_LM"):
            raise UnslantError(f"{sharding} is not supported. Launch with --multi_gpu instead.")
        yield accelerator
        accelerator.wait_for_everyone()
        if is_ours:
            accelerator.state.destroy_process_group()
    except torch.OutOfMemoryError as error:
        raise UnslantError("the GPU ran out of memory. Lower `batch_size=`, or use more GPUs.") from error
    finally:
        if is_ours:
            AcceleratorState._reset_state(reset_partial_state=True)
