"""Accelerate's part: the device, the precision, and this process's place among several."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from unslant.core.errors import UnslantError, first_line, unknown_choice
from unslant.news.rewriters.seq2seq.settings import PRECISIONS


def is_main_process() -> bool:
    """Known before Accelerate is imported, from what the launcher sets."""
    names = ("RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK")
    return next((os.environ[name] for name in names if name in os.environ), "0") == "0"


@contextmanager
def accelerated(device: str | None, precision: str | None) -> Iterator[Any]:
    """An `Accelerator`. Without `precision`: the launcher's, or else bf16 on a GPU that has it."""
    import torch
    from accelerate import Accelerator
    from accelerate.state import AcceleratorState
    from accelerate.utils import parse_flag_from_env, patch_environment

    from unslant.encoders.runtime import checked_device

    if precision not in (None, *PRECISIONS):
        raise unknown_choice("precision", str(precision), PRECISIONS)
    if device and ":" in device and int(os.environ.get("WORLD_SIZE", "1")) > 1:
        raise UnslantError(f"--device {device} would put every process on one device. Leave it out.")
    if device is None and (parse_flag_from_env("ACCELERATE_USE_CPU") or not torch.accelerator.is_available()):
        device = "cpu"
    kind = torch.device(checked_device(device) or torch.accelerator.current_accelerator() or "cpu").type
    if precision is None:
        has_bf16 = kind == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        launched = os.environ.get("ACCELERATE_MIXED_PRECISION")
        precision = launched if launched in PRECISIONS else "bf16" if has_bf16 else "fp32"
    if precision == "fp16" and kind == "cpu":
        raise UnslantError("fp16 needs a GPU. Give --precision fp32 or bf16.")

    # Accelerate keeps its state in the class. One that the caller set up is hers; ours must not outlive us.
    is_ours = not AcceleratorState._shared_state
    try:
        try:
            with patch_environment(**({"accelerate_torch_device": device} if ":" in (device or "") else {})):
                accelerator = Accelerator(cpu=kind == "cpu", mixed_precision=precision.replace("fp32", "no"))
        except ValueError as error:
            raise UnslantError(f"Accelerate: {first_line(error)}. Check --device and --precision.") from error
        if (sharding := accelerator.distributed_type.value) in ("DEEPSPEED", "FSDP", "MEGATRON_LM"):
            raise UnslantError(f"{sharding} is not supported. Launch with --multi_gpu instead.")
        yield accelerator
        accelerator.wait_for_everyone()
        if is_ours:
            accelerator.state.destroy_process_group()
    except torch.OutOfMemoryError as error:
        raise UnslantError("the GPU ran out of memory. Lower --batch-size, or use more GPUs.") from error
    finally:
        if is_ours:
            AcceleratorState._reset_state(reset_partial_state=True)
