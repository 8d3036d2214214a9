"""ONNX Runtime on the CPU. Each core runs batches of its own, so none waits for another between layers."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from unslant.core.threads import map_ahead, thread_count
from unslant.core.vectors import Floats, Indices
from unslant.encoders.batching import run_padded

INPUTS = ("input_ids", "attention_mask")
_BATCH_TOKENS = 256  # so that it stays in the core's cache


def open_session(graph: Path | bytes, weights_in: Path | None = None) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or it reports to Microsoft
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    if weights_in:
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", str(weights_in)
        )
    slower = ["SkipLayerNormFusion"]  # than the two steps that it joins
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"], disabled_optimizers=slower)


def run_batches(
    session: Any, ids: Sequence[list[int]], padding: int, report: Callable[[int], None] = lambda _: None
) -> list[Floats]:
    def forward(*batch: Indices) -> Floats:
        return np.asarray(session.run(None, dict(zip(INPUTS, batch, strict=True)))[0])

    threads = thread_count()
    budget = min(_BATCH_TOKENS, sum(map(len, ids)) // threads)
    return run_padded(forward, ids, padding, budget, report, partial(map_ahead, threads=threads))
