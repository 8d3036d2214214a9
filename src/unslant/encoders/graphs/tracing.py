"""A torch model -> an ONNX file, which is checked against it."""

import io
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer

from unslant.core.errors import UnslantError, first_line
from unslant.core.vectors import Floats
from unslant.encoders.batching import padded
from unslant.encoders.graphs.samples import samples
from unslant.encoders.graphs.session import INPUTS, open_session, run_batches

_OPSET = 20  # the first with GELU as one step
_TOLERANCE = 2e-3  # of a result's length; a graph that misses a step is off by far more


@dataclass(frozen=True)
class Traceable:
    name: str
    network: torch.nn.Module
    forward: Callable[[Any, torch.Tensor, torch.Tensor], torch.Tensor]  # (network, ids, mask) -> output
    expected: Callable[[list[str]], list[Floats]]  # what torch gives for each text, by its usual path
    tokenizer: Tokenizer  # it truncates, and does not pad
    padding: int
    prompt: str = ""
    output: str = "output"
    about: dict[str, Any] = field(default_factory=dict)  # what its user needs to know without torch

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        return [self.tokenizer.encode(self.prompt + text).ids for text in texts]


class _Whole(torch.nn.Module):
    def __init__(self, model: Traceable) -> None:
        super().__init__()
        self.network, self._forward = model.network, model.forward

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        return self._forward(self.network, input_ids, attention_mask)


def write_graph(model: Traceable, file: Path, *, weights_apart: bool) -> None:
    """The weights go to `file`.data if asked, or if they pass the format's limit of 2 GB."""
    short = samples("calibration")[:3]
    texts = [*short, "", f" {short[0].upper()} ", " ".join(samples("calibration"))]
    expected = model.expected(texts)
    try:
        with _quiet():
            _trace(model, short).save(file, external_data=weights_apart)
        found = run_batches(open_session(file), model.tokenize(texts), model.padding)
        errors = [
            np.linalg.norm(a - b) / np.linalg.norm(b).clip(1) for a, b in zip(found, expected, strict=True)
        ]
    except OSError:
        raise
    except Exception as error:  # every architecture has failures of its own
        raise _inconvertible(model, first_line(error.__cause__ or error)) from error
    if not np.max(errors) <= _TOLERANCE:
        raise _inconvertible(model, f"the graph's results differ from torch's by {np.max(errors):.1e}")


def _trace(model: Traceable, texts: Sequence[str]) -> Any:
    for module in model.network.modules():
        if callable(choose := getattr(module, "set_attn_implementation", None)):
            choose("eager")  # the default is traced with a search for NaN in every layer
    program: Any = torch.onnx.export(
        _Whole(model).eval(),
        tuple(map(torch.from_numpy, padded(model.tokenize(texts), model.padding))),
        input_names=INPUTS,
        output_names=[model.output],
        dynamic_shapes=[{0: "batch", 1: "tokens"}] * len(INPUTS),
        opset_version=_OPSET,
        dynamo=True,
        verbose=False,
    )
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with this machine's paths
    return program


@contextmanager
def _quiet() -> Iterator[None]:
    level = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(), redirect_stderr(io.StringIO()):  # a failure prints the whole trace
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(level)


def _inconvertible(model: Traceable, reason: str) -> UnslantError:
    return UnslantError(
        f"{model.name} cannot be converted to ONNX ({reason}). Use it with torch, the default."
    )
