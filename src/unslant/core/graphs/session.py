"""ONNX Runtime on the CPU, in batches of similar length."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from unslant.core.encoders.batching import run_padded
from unslant.core.vectors import Floats, Indices

INPUTS = ("input_ids", "attention_mask")
_TOKENS_A_THREAD = 256  # a batch that stays in the core's cache


def open_session(graph: Path | bytes, weights_in: Path | None = None) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or it reports to Microsoft
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = thread_count()
    if weights_in:
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", str(weights_in)
        )
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def thread_count() -> int:
    """As torch would choose: ONNX Runtime itself ignores both the variable and the process's affinity."""
    if (given := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(given):
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_batches(
    session: Any, ids: Sequence[list[int]], padding: int, report: Callable[[int], None] = lambda _: None
) -> list[Floats]:
    def forward(*batch: Indices) -> Floats:
        return np.asarray(session.run(None, dict(zip(INPUTS, batch, strict=True)))[0])

    return run_padded(forward, ids, padding, _TOKENS_A_THREAD * thread_count(), report)
