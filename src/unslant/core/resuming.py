"""Where unfinished work is kept, and whether it belongs to the run that finds it."""

import glob
import hashlib
import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, first_line, warn
from unslant.core.savefile import Arrays, SaveFormat

if TYPE_CHECKING:
    import torch

Weights = Mapping[str, "torch.nn.Parameter"]

_MOMENTS = ("exp_avg", "exp_avg_sq")


def hidden_beside(out: StrPath, purpose: str) -> Path:
    """Outside the output, which appears whole or not at all."""
    folder = Path(out).expanduser().resolve()
    return folder.with_name(f".{folder.name}.unslant-{purpose}")


def cache_folder() -> Path:
    """For what several runs can use, and what may be deleted at any time."""
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "unslant"


def fingerprint(*parts: object) -> str:
    """Hash plain data: whatever JSON holds. Any other object is a `TypeError`.

    No name of a class takes part, so renaming one loses nobody's checkpoint.
    """
    return hashlib.sha256(json.dumps(parts, sort_keys=True, separators=(",", ":")).encode()).hexdigest()[:16]


def read_checkpoint(
    form: SaveFormat, file: Path, run: str, is_older: Callable[[Arrays, dict[str, Any]], bool] | None = None
) -> tuple[Arrays, dict[str, Any]] | None:
    """Read the checkpoint of the run whose fingerprint is `run`, if there is one to go on from.

    `is_older` recognises this run's checkpoint as an earlier release wrote it, with another fingerprint.
    Another run's may hold hours of work, so it is set aside, where that run finds it again.
    """
    if file.exists():
        try:
            state, record = form.read(file)
        except UnslantError as error:
            warn(f"{first_line(error)}.")
            return None
        if record.get("run") == run or (is_older and is_older(state, record)):
            return state, record
        kept = file.replace(_aside(file, record.get("run")))
        warn(f"{file} is of a run with another model, corpus or options, and is kept for it as {kept.name}.")
    if _aside(file, run).exists():
        return read_checkpoint(form, _aside(file, run).replace(file), run)
    for kept in sorted(file.parent.glob(f"{glob.escape(file.name)}-{'[0-9a-f]' * 8}")) if is_older else ():
        with suppress(UnslantError):
            if is_older and is_older(*(saved := form.read(kept))):
                kept.replace(file)
                return saved
    return None


def _aside(file: Path, run: object) -> Path:
    return file.with_name(f"{file.name}-{fingerprint(run)[:8]}")


def training_state(weights: Weights, optimizer: "torch.optim.Optimizer") -> Arrays:
    """Turn weights and Adam's moments into plain arrays, for a checkpoint."""
    tensors = {f"weight.{name}": weight.detach() for name, weight in weights.items()}
    for name, weight in weights.items():
        moments = optimizer.state.get(weight, {})
        tensors |= {f"{key}.{name}": moments[key] for key in _MOMENTS if key in moments}
    return {name: tensor.cpu().numpy() for name, tensor in tensors.items()}


def restore_training(weights: Weights, optimizer: "torch.optim.Optimizer", state: Arrays, step: int) -> None:
    """Undo `training_state`. `weights` must be in the order in which the optimizer was given them."""
    import torch

    with torch.no_grad():
        for name, weight in weights.items():
            weight.copy_(weight.new_tensor(state[f"weight.{name}"]))
    moments = {
        at: {key: torch.tensor(state[f"{key}.{name}"]) for key in _MOMENTS}
        | {"step": torch.tensor(float(step))}
        for at, name in enumerate(weights)
        if f"{_MOMENTS[0]}.{name}" in state
    }
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
