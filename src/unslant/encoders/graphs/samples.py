"""Texts on which a graph is calibrated and checked."""

from collections.abc import Sequence
from pathlib import Path

from unslant.core.files.documents import read_document

_CHECKED = 32


def samples(use: str) -> list[str]:
    return list(read_document(Path(__file__).with_name("samples.toml"))[use])


def check_sample(texts: Sequence[str]) -> list[str]:
    """Spread over the user's texts. Where they are few, built-in ones keep one odd text from deciding."""
    return [*texts[:: max(1, len(texts) // _CHECKED)], *samples("check")][:_CHECKED]
