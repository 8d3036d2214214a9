"""A Hugging Face model and its tokenizer, opened safely and run in batches of similar length."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
import transformers

from unslant.core.encoders.batching import batches_by_budget
from unslant.core.encoders.locate import ModelFolder
from unslant.core.encoders.runtime import checked_device, quiet_transformers, token_budget
from unslant.core.errors import UnslantError, first_line
from unslant.core.vectors import Floats
from unslant.news.perception.tokenizer import open_tokenizer

_MAX_TOKENS = 256

Readout = Callable[[Any, list[int]], list[Floats]]  # (the model's output, each text's length) -> results


class Network:
    """`untrained` names the weights that the folder lacks: transformers fills them in at random."""

    def __init__(self, folder: ModelFolder, config: Any, architecture: Any, device: str | None) -> None:
        self.name = folder.name
        self._device = torch.device(checked_device(device) or _best_device())
        self._padding: int = getattr(config, "pad_token_id", None) or 0
        positions = getattr(config, "max_position_embeddings", 0) - 2  # RoBERTa skips two
        with _loading(folder):
            self._tokenize = open_tokenizer(folder, positions if 0 < positions < _MAX_TOKENS else _MAX_TOKENS)
            model, report = architecture.from_pretrained(
                folder.path,
                config=config,
                dtype=torch.float32,
                output_loading_info=True,
                trust_remote_code=False,
            )
            self._model = model.to(self._device).eval()
        self.untrained: list[str] = sorted(report["missing_keys"])

    def run(self, texts: Sequence[str], readout: Readout, report: Callable[[int], None]) -> list[Floats]:
        """A result per text. `report` is told how many are done."""
        ids = self._tokenize(list(texts))
        rows: dict[int, Floats] = {}
        for batch in batches_by_budget([len(row) for row in ids], token_budget(self._device)):
            report(len(rows))
            rows.update(zip(batch, self._forward([ids[index] for index in batch], readout), strict=True))
        report(len(rows))
        return [rows[index] for index in range(len(texts))]

    def _forward(self, ids: list[list[int]], readout: Readout) -> list[Floats]:
        lengths = [len(row) for row in ids]
        padded = torch.tensor([row + [self._padding] * (max(lengths) - len(row)) for row in ids])
        mask = (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).long()
        try:
            with torch.inference_mode():
                output = self._model(input_ids=padded.to(self._device), attention_mask=mask.to(self._device))
                return readout(output, lengths)
        except (RuntimeError, ValueError, IndexError, KeyError, TypeError, AttributeError) as error:
            raise UnslantError(
                f"{self.name} failed to read text ({first_line(error)}). Check that it is a text "
                "encoder, and try --device cpu if the GPU's memory ran out."
            ) from error


def read_config(folder: ModelFolder) -> Any:
    with _loading(folder):
        return transformers.AutoConfig.from_pretrained(folder.path, trust_remote_code=False)


@contextmanager
def _loading(folder: ModelFolder) -> Iterator[None]:
    try:
        with quiet_transformers():
            yield
    except UnslantError:
        raise
    except Exception as error:  # every architecture and file format has failures of its own
        raise UnslantError(
            f"{folder.name} could not be loaded ({first_line(error)}). "
            "Check that it is a complete Hugging Face text model that needs no code of its own."
        ) from error


def _best_device() -> torch.device | str:
    return torch.accelerator.current_accelerator() or "cpu" if torch.accelerator.is_available() else "cpu"
