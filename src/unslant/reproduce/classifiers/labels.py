"""The classes of a training file, and the rows that are held out from it."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from unslant.core.errors import UnslantError, warn
from unslant.reproduce.classifiers.examples import Examples

MAX_CLASSES = 200
_HELD_OUT_SHARE = 0.1
_MOST_HELD_OUT = 5_000


def classes_of(train: Examples) -> tuple[str, ...]:
    """Each in its commonest spelling."""
    commonest_last = reversed(Counter(train.labels).most_common())
    classes = tuple(sorted({_key(label): label for label, _ in commonest_last}.values()))
    if len(classes) < 2:
        raise UnslantError(f"{train.name} has only the label {classes[0]!r}. A classifier needs two or more.")
    if len(classes) > min(MAX_CLASSES, max(2, len(train) - 1)):
        raise UnslantError(
            f"{train.name} has {len(classes):,} different labels in {len(train):,} rows, such as "
            f"{classes[0][:40]!r}. Name a column of at most {MAX_CLASSES} classes with --label."
        )
    return classes


def targets_of(examples: Examples, classes: Sequence[str]) -> list[int]:
    places = {_key(label): at for at, label in enumerate(classes)}
    for label in dict.fromkeys(examples.labels):
        if _key(label) not in places:
            raise UnslantError(
                f"{examples.name} has the label {label[:40]!r}, which no training row has. "
                f"Those have: {', '.join(classes)[:200]}. Mend it, or remove its rows."
            )
    return [places[_key(label)] for label in examples.labels]


def hold_out(examples: Examples, seed: int) -> tuple[Examples, Examples]:
    """To train on, and to report on: a tenth of each class. A repeated text stays on one side."""
    classes = classes_of(examples)
    class_of = dict(zip(examples.texts, targets_of(examples, classes), strict=True))
    share, rng, held = (
        min(_HELD_OUT_SHARE, _MOST_HELD_OUT / len(examples)),
        np.random.default_rng(seed),
        set[object](),
    )
    for target in range(len(classes)):
        texts = [text for text, own in class_of.items() if own == target]
        count = max(1, round(share * len(texts))) if len(texts) > 1 else 0
        held.update(texts[at] for at in rng.permutation(len(texts))[:count])
    if not held:
        raise UnslantError(f"{examples.name} has too few rows to hold some out. Add rows, or give --dev.")
    train, dev = (
        [at for at, text in enumerate(examples.texts) if (text in held) == side] for side in (False, True)
    )
    return examples.rows(train), examples.rows(dev)


def check_dev(train: Examples, dev: Examples) -> None:
    if train.are_pairs != dev.are_pairs:
        pairs, singles = (train, dev) if train.are_pairs else (dev, train)
        raise UnslantError(f"{pairs.name} holds pairs, and {singles.name} single sentences. Give one kind.")
    classes = classes_of(train)
    targets_of(dev, classes)
    if lone := [classes[at] for at, count in Counter(targets_of(train, classes)).items() if count == 1]:
        warn(f"only one row of {train.name} has the label {lone[0][:40]!r}. Check that it is a class.")


def apart_from(train: Examples, dev: Examples) -> Examples:
    """The training rows whose text is not reported on."""
    reported = set(dev.texts)
    kept = [at for at, text in enumerate(train.texts) if text not in reported]
    if not kept:
        raise UnslantError(f"every row of {train.name} is also in {dev.name}. Give other rows, or no --dev.")
    if shared := len(train) - len(kept):
        warn(f"{shared:,} row(s) of {train.name} are also in {dev.name}, and are not trained on.")
    return train.rows(kept)


def _key(label: str) -> str:
    """A spreadsheet turns 1 into 1.0 and true into TRUE."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", label).casefold()
