"""The paper's own figures."""

from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

from unslant.core.files.documents import read_document

PRETRAINED, ELMO = "pretrained", "ELMo"


@cache
def paper() -> dict[str, Any]:
    figures: dict[str, Any] = read_document(Path(__file__).with_name("data") / "paper.toml")
    return figures


def papers_means(column: str) -> tuple[float, float]:
    """The mean absolute effect size of a column of Table 3, before and after."""
    before, after = zip(*paper()["table3"][column]["seat"], strict=True)
    return fmean(map(abs, before)), fmean(map(abs, after))
