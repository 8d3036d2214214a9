"""What running any transformers model needs, without the cost of importing sentence-transformers."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers

from unslant.core.errors import UnslantError, first_line
from unslant.encoders.locate import ModelFolder

_CPU_TOKEN_BUDGET = 1024
_GPU_TOKEN_BUDGET = 16384


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hide its bars, and its table of the unused weights that every pre-trained BERT has."""
    logging: Any = transformers.utils.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def token_budget(device: torch.device) -> int:
    return _CPU_TOKEN_BUDGET if device.type == "cpu" else _GPU_TOKEN_BUDGET


def checked_device(device: str | None) -> str | None:
    if device is not None:
        try:
            torch.zeros(1, device=device).tolist()
        except (RuntimeError, AssertionError, ImportError) as error:
            raise UnslantError(
                f"device {device!r} is not available ({first_line(error)}). Try cpu."
            ) from error
    return device


def chosen_device(device: str | None) -> str:
    best = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else "cpu"
    return checked_device(device) or str(best)


def check_vocabulary(tokenizer: Any, folder: ModelFolder) -> None:
    """Without its vocabulary file a tokenizer still loads, and turns every word into [UNK]."""
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise UnslantError(f"{folder.name} has no tokenizer files. Save the tokenizer beside the model.")
