"""How the two models do on sentences of cases that they never saw."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

from unslant.core.progress import Progress
from unslant.italian.tokens import keys
from unslant.news.examples import Labelled

if TYPE_CHECKING:
    from unslant.news.rewriters.seq2seq.directions import Directions

_SAMPLE = 128  # sentences of each style


@dataclass(frozen=True)
class HeldOut:
    """Read them together: models that only copy have the best round trip of all."""

    round_trip_loss: float  # per token, of a sentence given the other model's version of it
    changed: float  # the share of low-blame sentences that come out different
    words_kept: float  # the share of a low-blame sentence's words that its rewrite holds


def measure(
    directions: "Directions", sentences: Sequence[Labelled], batch_size: int, progress: Progress
) -> HeldOut | None:
    """None without a low-blame sentence."""
    import torch

    low, high = ([each for each in sentences if each.is_high == is_high] for is_high in (False, True))
    if not low:
        return None
    directions.eval()
    samples = [random.Random(0).sample(style, min(_SAMPLE, len(style))) for style in (low, high)]
    loss, tokens, rewrites = 0.0, 0, list[str]()
    for sample in samples:
        for start in range(0, len(sample), batch_size):
            progress("Checking on held-out sentences", len(rewrites), sum(map(len, samples)))
            batch = sample[start : start + batch_size]
            counts = directions.token_counts(batch)
            texts = directions.transfer(batch, max(counts))
            with torch.no_grad():
                loss += directions((texts, batch)).item()
            tokens += sum(counts)
            rewrites += texts
    pairs = [(keys(each.text), keys(rewrite)) for each, rewrite in zip(samples[0], rewrites, strict=False)]
    return HeldOut(
        round_trip_loss=loss / tokens,
        changed=fmean(old != new for old, new in pairs),
        words_kept=fmean((Counter(old) & Counter(new)).total() / max(1, len(old)) for old, new in pairs),
    )
