"""Text -> words, for the encoders that have no tokenizer of their own."""

import re
from collections.abc import Sequence

import numpy as np

from unslant.core.vectors import Floats
from unslant.encoders.protocol import stacked

_CLOSERS = r"""'")\]}»”"""
_PARTS = re.compile(rf"""(["(\[{{«“‘]*)(.*?)((?<=\w)'(?:s|t|d|m|re|ve|ll))?([,;:!?{_CLOSERS}]*)""", re.I)
_LAST_STOP = re.compile(rf"(?<=[\w{_CLOSERS}])(\.+)([{_CLOSERS}]*)\s*$")


def split_words(text: str) -> list[str]:
    """Much as Moses does, on whose output ELMo was trained. Text that is already split stays as it is."""
    words: list[str] = []
    for chunk in _LAST_STOP.sub(r" \1 \2", text.replace("’", "'")).split():
        if any(map(str.isalnum, chunk)) and (parts := _PARTS.fullmatch(chunk)):
            before, word, clitic, after = parts.groups("")
            words += filter(None, [*before, word, clitic, *after])
        else:
            words.append(chunk)
    return words


def mean_of_each(sequences: Sequence[Floats], width: int) -> Floats:
    """Pool over time. A text without tokens gets zeros."""
    means = [steps.mean(axis=0) if len(steps) else np.zeros(width) for steps in sequences]
    return stacked(means, width)
