"""GLUE's files, or a user's table -> sentences or pairs, and their labels."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, warn
from unslant.core.files.tables import TEXT_COLUMNS, Record, Table, choose_column, find_column, open_table
from unslant.core.files.text import display_name
from unslant.encoders.protocol import Text

MAX_ROWS = 200_000
_LABELS = ("label", "labels", "gold label", "class", "category", "target", "sentiment", "is duplicate")
_TEXTS = (*TEXT_COLUMNS, "review", "comment", "message")
_PAIRS = (
    *(("sentence1", "sentence2"), ("sentence 1", "sentence 2"), ("text1", "text2"), ("text a", "text b")),
    *(("question", "sentence"), ("question1", "question2"), ("premise", "hypothesis")),
    *(("question", "answer"), ("query", "document"), ("text", "text pair"), ("#1 string", "#2 string")),
)
# A source, the label, the linguist's own mark, and the sentence.
_COLA_ROW = re.compile(r"[a-z][\w-]*\t[01](\.0)?\t[*? ]*\t.", re.IGNORECASE)
_COLA_COLUMNS = {"column 1": "source", "column 2": "label", "column 3": "mark", "column 4": "sentence"}
_NO_LABEL = re.compile(r"nan|null|#N/[AD]|#\S+[!?]", re.IGNORECASE)  # as exports write a missing value


@dataclass(frozen=True)
class Columns:
    """Those that the user named. The others are found by their usual names."""

    texts: tuple[str, ...] = ()
    label: str | None = None

    def __post_init__(self) -> None:
        if len(self.texts) > 2:
            raise UnslantError("a classifier reads one sentence or a pair. Give --text at most twice.")


@dataclass(frozen=True)
class Examples:
    name: str
    texts: tuple[Text, ...]
    labels: tuple[str, ...]  # none, if they were not asked for
    is_cola: bool = False

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def are_pairs(self) -> bool:
        return not isinstance(self.texts[0], str)

    def rows(self, indices: Sequence[int]) -> "Examples":
        texts, labels = tuple(self.texts[at] for at in indices), tuple(self.labels[at] for at in indices)
        return replace(self, texts=texts, labels=labels)

    def sample(self, size: int | None, seed: int) -> "Examples":
        """At random, in the file's order. A smaller sample is part of a larger one."""
        if size is None or size >= len(self):
            return self
        return self.rows(sorted(np.random.default_rng(seed).permutation(len(self))[:size].tolist()))


def parts_of(text: Text) -> tuple[str, ...]:
    return (text,) if isinstance(text, str) else text


def read_examples(path: StrPath, columns: Columns | None = None, *, labelled: bool = True) -> Examples:
    """Without `labelled`, a plain text file will do: a sentence a line."""
    name, columns = display_name(path), columns or Columns()
    wanted = (*columns.texts, *filter(None, [columns.label]), *_TEXTS, *chain(*_PAIRS), *_LABELS)
    texts: list[Text] = []
    labels: list[str] = []
    is_cola = False
    with open_table(path, wanted, lines=not labelled) as whole:
        for table in filter(lambda table: table.sample, whole.sheets or [whole]):
            if is_cola := _is_cola(table):
                table = _with_cola_header(table)
            label_key = _label_column(table, name, columns) if labelled else None
            keys = _text_columns(table, name, columns, label_key)
            for record in _complete(table, keys, label_key, name):
                if len(texts) == MAX_ROWS:
                    raise UnslantError(f"{name} is past the limit of {MAX_ROWS:,} rows. Give a part of it.")
                first, *second = (_cell(record, key, name) for key in keys)
                texts.append((first, second[0]) if second else first)
                labels += [_cell(record, label_key, name)] if label_key else []
    if not texts:
        what = "a text and a label" if labelled else "text"
        raise UnslantError(f"{name} has no row with {what}. Check that it was saved.")
    if len({type(text) for text in texts}) > 1:
        raise UnslantError(f"{name} has sheets of pairs and sheets of single sentences. Keep one kind.")
    return Examples(name, tuple(texts), tuple(labels), is_cola)


def _is_cola(table: Table) -> bool:
    rows = ["\t".join(map(str, record.values.values())) for record in table.sample]
    return table.columns[:4] == list(_COLA_COLUMNS) and 2 * sum(
        bool(_COLA_ROW.match(row)) for row in rows
    ) >= len(rows)


def _with_cola_header(table: Table) -> Table:
    """CoLA's file has none."""

    def named(record: Record) -> Record:
        return replace(record, values={name: record.get(key) for key, name in _COLA_COLUMNS.items()})

    columns = list(_COLA_COLUMNS.values())
    return replace(table, columns=columns, sample=list(map(named, table.sample)), records=map(named, table))


def _label_column(table: Table, name: str, columns: Columns) -> str:
    if columns.label is not None:
        return choose_column(table, columns.label, parameter="label")
    others = [column for column in table.columns if column not in table.prose_columns()]
    if found := find_column(table.columns, _LABELS) or (
        len(table.columns) == 2 and len(others) == 1 and others[0]
    ):
        return found
    raise _unclear(table, f"{name} does not say which column holds the labels", "--label")


def _text_columns(table: Table, name: str, columns: Columns, label: str | None) -> list[str]:
    if columns.texts:
        return [choose_column(table, column, parameter="text") for column in columns.texts]
    layouts: list[list[Sequence[str]]] = [[(first,), (second,)] for first, second in _PAIRS]
    layouts.append([_TEXTS])
    for usual in layouts:
        found = [column for names in usual if (column := find_column(table.columns, names))]
        if len(found) == len(usual):
            return found
    worded = {
        key
        for row in table.sample
        for key, value in row.values.items()
        if re.search(r"[^\W\d]", str(value or ""))
    }
    others = [column for column in table.columns if column != label and column in worded]
    prose = others if len(others) == 1 else [column for column in table.prose_columns() if column != label]
    if len(prose) != 1:
        raise _unclear(table, f"{name} does not say which column holds the text", "--text, twice for pairs")
    return prose


def _unclear(table: Table, problem: str, flag: str) -> UnslantError:
    return UnslantError(f"{problem}. Its columns are: {', '.join(table.columns)[:300]}. Name it with {flag}.")


def _complete(table: Table, keys: list[str], label: str | None, name: str) -> Iterator[Record]:
    skipped = []
    for record in table:
        lacks_label = label and _NO_LABEL.fullmatch(_cell(record, label, name) or "nan")
        if not lacks_label and all(_cell(record, key, name) for key in keys):
            yield record
        else:
            skipped.append(record.place)
    if skipped:
        warn(f"{name}: skipped {len(skipped)} row(s) with an empty text or label, the first at {skipped[0]}.")


def _cell(record: Record, key: str, name: str) -> str:
    value: Any = record.values.get(key)
    if isinstance(value, list | dict):
        raise UnslantError(f"{name}, {record.place}: {key!r} holds several values. Give one in each row.")
    return "" if value is None else str(value).strip()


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
