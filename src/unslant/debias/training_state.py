"""Weights and Adam's moments as plain arrays, for a checkpoint."""

from collections.abc import Mapping

import torch

from unslant.core.savefile import Arrays

Weights = Mapping[str, torch.nn.Parameter]

_MOMENTS = ("exp_avg", "exp_avg_sq")


def training_state(weights: Weights, optimizer: torch.optim.Optimizer) -> Arrays:
    tensors = {f"weight.{name}": weight.detach() for name, weight in weights.items()}
    for name, weight in weights.items():
        moments = optimizer.state.get(weight, {})
        tensors |= {f"{key}.{name}": moments[key] for key in _MOMENTS if key in moments}
    return {name: tensor.cpu().numpy() for name, tensor in tensors.items()}


def restore_training(weights: Weights, optimizer: torch.optim.Optimizer, state: Arrays, step: int) -> None:
    """`weights` must be in the order in which the optimizer was given them."""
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
