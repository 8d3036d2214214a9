"""A run's state after some step, from which it goes on after an interruption.

For mBART-50 it is gigabytes, so it is streamed to its file, which `SaveFormat` would build in memory.
"""

import errno
import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from unslant.core.atomic import StrPath, staged
from unslant.core.errors import UnslantError, first_line
from unslant.core.resuming import hidden_beside

Tensors = dict[str, torch.Tensor]

_FORMAT, _VERSION = "unslant.rewriter-checkpoint", 1
_RESTART = "or start again with --restart."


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
