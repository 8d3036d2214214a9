"""Folds an eraser into a model's own weights, so that whatever runs the transformer applies it.

A BERT-like encoder ends in `gain * norm(h) + bias`, with `h = x + W2 act(W1 x + b1) + b2`.
Folding replaces `h` by `h - writers.T @ readers @ h`, and `bias` by its erased self. For `W2` and `b2`
that is a product. For `x` it takes two neurons a direction, since `act(a) - act(-a) = a`.

No token then has anything left along the erased directions. But `norm` scales each token back to full
length, so their mean is only close to the erased mean, and the caller must measure how close.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import torch
from sentence_transformers.base.modules import Transformer
from sentence_transformers.sentence_transformer.modules import Pooling, StaticEmbedding
from torch import Tensor, nn

from unslant.debias.eraser import Eraser

_LINEAR_POOLINGS = ("mean", "cls", "lasttoken", "weightedmean", "mean_sqrt_len_tokens")
_NEURON_STEP = 64  # whole blocks for quantised formats and tensor cores
_SMALL_GAIN = 0.02  # of the median; MiniLM has gains of zero, which nothing can be divided by


@dataclass(frozen=True)
class _Family:
    """Where an architecture keeps its parts. All but the first two are within a layer."""

    layers: str = "encoder.layer"
    size_setting: str = "intermediate_size"
    up: str = "intermediate.dense"
    activation: str = "intermediate.intermediate_act_fn"
    down: str = "output.dense"
    norm: str = "output.LayerNorm"


_FAMILIES = dict.fromkeys(
    ("bert", "camembert", "deberta-v2", "electra", "mpnet", "roberta", "xlm-roberta"), _Family()
) | {
    "distilbert": _Family(
        "transformer.layer", "hidden_dim", "ffn.lin1", "ffn.activation", "ffn.lin2", "output_layer_norm"
    )
}


def fold(chain: Sequence[nn.Module], eraser: Eraser) -> nn.Module | None:
    """A copy of the first module that erases by itself; None if these modules do not allow it.

    Args:
        chain: A sentence-transformers model's modules, without a final `Normalize`.
        eraser: Fitted on the vectors of that chain.
    """
    first: Any
    first, *rest = chain
    kinds = [type(module) for module in chain]
    is_static = kinds == [StaticEmbedding]
    if not (is_static or kinds == [Transformer, Pooling]) or first.get_embedding_dimension() != eraser.width:
        return None
    family = None if is_static else _family(first.model, rest[0])
    if not (is_static or family):
        return None
    folded: nn.Module = (first := deepcopy(first))
    with torch.no_grad():
        if family:
            _fold_into_last_layer(first.model, family, eraser)
        else:
            first.embedding.weight.copy_(eraser.apply(first.embedding.weight, normalize=False))
    return folded


def _family(network: Any, pooling: Any) -> _Family | None:
    # Code of a model's own may borrow a family's name for other layers.
    is_stock = type(network).__module__.startswith("transformers.") and not hasattr(network, "peft_config")
    family = _FAMILIES.get(network.config.model_type)
    if not (family and is_stock and pooling.pooling_mode in _LINEAR_POOLINGS):
        return None
    activation = network.get_submodule(family.layers)[-1].get_submodule(family.activation)
    inputs = torch.linspace(0, 20, 41, device=network.device)
    return family if torch.allclose(activation(inputs) - activation(-inputs), inputs, atol=1e-5) else None


def _fold_into_last_layer(network: Any, family: _Family, eraser: Eraser) -> None:
    slots = _spare_neurons(network, family, 2 * eraser.fit.k)
    last = network.get_submodule(family.layers)[-1]
    up, down, norm = map(last.get_submodule, (family.up, family.down, family.norm))
    readers, writers = _before_norm(eraser, norm.weight.cpu().double())
    for weight in (down.weight, down.bias):
        weight -= (writers.T @ (readers @ weight.cpu().double())).to(weight)
    norm.bias.copy_(eraser.apply(norm.bias, normalize=False))
    # The new weights keep the old ones' proportions, since quantisation may give a matrix one scale.
    proportion = float(up.weight.norm() / down.weight.norm())
    scales = (proportion * writers.norm(dim=1, keepdim=True) / readers.norm(dim=1, keepdim=True)).sqrt()
    up.weight[slots] = torch.cat([readers * scales, -readers * scales]).to(up.weight)
    up.bias[slots] = 0
    down.weight[:, slots] = torch.cat([-writers / scales, writers / scales]).T.to(down.weight)


def _before_norm(eraser: Eraser, gain: Tensor) -> tuple[Tensor, Tensor]:
    """The eraser's readers and directions, as they must be to act in front of a LayerNorm.

    `gain * writers` comes as near to the directions as it can, given that `norm` removes a vector's
    mean, and that the eraser's readers must find exactly nothing afterwards.
    """
    directions, scaled = torch.tensor(eraser.directions).double(), torch.tensor(eraser.readers) * gain
    ease = 1 / (gain**2 + (_SMALL_GAIN * gain.abs().median()) ** 2)
    nearest = directions * gain * ease
    conditions = torch.cat([torch.ones_like(gain)[None], scaled])
    wanted = torch.eye(len(conditions), dtype=gain.dtype)[1:]
    correction = (wanted - nearest @ conditions.T) @ torch.linalg.pinv((conditions * ease) @ conditions.T)
    return scaled - scaled.mean(dim=1, keepdim=True), nearest + correction @ (conditions * ease)


def _spare_neurons(network: Any, family: _Family, count: int) -> Tensor:
    """Neurons of the last layer that write nothing. One setting sizes all layers, so all grow if need be."""
    layers = network.get_submodule(family.layers)

    def spare() -> Tensor:
        found: Tensor = (layers[-1].get_submodule(family.down).weight == 0).all(dim=0).nonzero()[:, 0]
        return found

    if len(spare()) < count:
        added = -(-count // _NEURON_STEP) * _NEURON_STEP
        size = getattr(network.config, family.size_setting) + added
        setattr(network.config, family.size_setting, size)
        for layer in layers:
            up, down = map(layer.get_submodule, (family.up, family.down))
            up.weight = nn.Parameter(nn.functional.pad(up.weight, (0, 0, 0, added)))
            up.bias = nn.Parameter(nn.functional.pad(up.bias, (0, added)))
            down.weight = nn.Parameter(nn.functional.pad(down.weight, (0, added)))
            up.out_features = down.in_features = size
    return spare()[:count]
