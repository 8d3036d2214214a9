"""A classifier's rows, from GLUE's files or a user's table; their classes; and those that are held out."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, warn
from unslant.core.files.headers import TEXT_COLUMNS
from unslant.core.files.tables import Record, Table, choose_column, named_column, open_table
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
_NO_LABEL = re.compile(r"|nan|null|#N/[AD]|#\S+[!?]", re.IGNORECASE)  # as exports write a missing value
MAX_CLASSES = 200
_HELD_OUT_SHARE = 0.1
_MOST_HELD_OUT = 5_000


@dataclass(frozen=True)
class Columns:
    """The columns that the user named. The others are found by their usual names."""

    texts: tuple[str, ...] = ()
    label: str | None = None

    def __post_init__(self) -> None:
        if len(self.texts) > 2:
            raise UnslantError(
                "a classifier reads one sentence or a pair. Name at most two columns with `text=`."
            )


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
        """Draw rows at random, in the file's order. A smaller sample is part of a larger one."""
        if size is None or size >= len(self):
            return self
        return self.rows(sorted(np.random.default_rng(seed).permutation(len(self))[:size].tolist()))


def parts_of(text: Text) -> tuple[str, ...]:
    return (text,) if isinstance(text, str) else text


def read_examples(path: StrPath, columns: Columns | None = None, *, labelled: bool = True) -> Examples:
    """Read sentences or pairs, and their labels. Without `labelled`, a sentence a line will do."""
    name, columns = display_name(path), columns or Columns()
    wanted = (*columns.texts, *filter(None, [columns.label]), *_TEXTS, *chain(*_PAIRS), *_LABELS)
    texts: list[Text] = []
    labels: list[str] = []
    is_cola = False
    with open_table(path, wanted, lines=not labelled) as whole:
        for table in filter(lambda table: table.sample, whole.sheets or [whole]):
            if is_cola := _is_cola(table):
                table = _with_cola_header(table)
            label_key = _label_column(table, columns.label) if labelled else None
            keys, skipped = _text_columns(table, columns.texts, label_key), []
            for record in table:
                (first, *second), label = map(record.text, keys), record.text(label_key)
                if not all((first, *second)) or (labelled and _NO_LABEL.fullmatch(label)):
                    skipped.append(record.place)
                    continue
                if len(texts) == MAX_ROWS:
                    raise UnslantError(f"{name} is past the limit of {MAX_ROWS:,} rows. Give a part of it.")
                texts.append((first, second[0]) if second else first)
                labels += [label] if labelled else []
            if skipped:
                what = f"{len(skipped)} row(s) with an empty text or label"
                warn(f"{name}: skipped {what}, the first at {skipped[0]}.")
    if not texts:
        what = "a text and a label" if labelled else "text"
        raise UnslantError(f"{name} has no row with {what}. Check that it was saved.")
    if len({type(text) for text in texts}) > 1:
        raise UnslantError(f"{name} has sheets of pairs and sheets of single sentences. Keep one kind.")
    return Examples(name, tuple(texts), tuple(labels), is_cola)


def _is_cola(table: Table) -> bool:
    rows = ["\t".join(map(str, record.values.values())) for record in table.sample]
    matching = sum(bool(_COLA_ROW.match(row)) for row in rows)
    return table.columns[:4] == list(_COLA_COLUMNS) and 2 * matching >= len(rows)


def _with_cola_header(table: Table) -> Table:
    """CoLA's file has none."""

    def named(record: Record) -> Record:
        return replace(record, values={name: record.get(key) for key, name in _COLA_COLUMNS.items()})

    columns = list(_COLA_COLUMNS.values())
    return replace(table, columns=columns, sample=list(map(named, table.sample)), records=map(named, table))


def _label_column(table: Table, label: str | None) -> str:
    others = [column for column in table.columns if column not in table.prose_columns()]
    usual = (*_LABELS, *others) if len(table.columns) == 2 and len(others) == 1 else _LABELS
    return choose_column(table, label, usual, what="labels", parameter="label", guess=False)


def _text_columns(table: Table, named: Sequence[str], label: str | None) -> list[str]:
    if named:
        return [choose_column(table, column, parameter="text") for column in named]
    for pair in _PAIRS:
        if len(found := [column for name in pair if (column := named_column(table, name, ()))]) == 2:
            return found
    prose, worded = (
        [key for key in keys if key != label] for keys in (table.prose_columns(), table.mean_words())
    )
    usual = (*_TEXTS, *likely) if len(likely := prose or worded) == 1 else _TEXTS
    return [
        choose_column(table, None, usual, what="text, or which two a pair", parameter="text", guess=False)
    ]


def classes_of(train: Examples) -> tuple[str, ...]:
    """List the classes, each in its commonest spelling."""
    commonest_last = reversed(Counter(train.labels).most_common())
    classes = tuple(sorted({_key(label): label for label, _ in commonest_last}.values()))
    if len(classes) < 2:
        raise UnslantError(f"{train.name} has only the label {classes[0]!r}. A classifier needs two or more.")
    if len(classes) > min(MAX_CLASSES, max(2, len(train) - 1)):
        raise UnslantError(
            f"{train.name} has {len(classes):,} different labels in {len(train):,} rows, such as "
            f"{classes[0][:40]!r}. Name a column of at most {MAX_CLASSES} classes with `label=`."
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
    """Split off a tenth of each class to report on. A repeated text stays on one side."""
    classes = classes_of(examples)
    class_of = dict(zip(examples.texts, targets_of(examples, classes), strict=True))
    share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / len(examples))
    rng, held = np.random.default_rng(seed), set[Text]()
    for target in range(len(classes)):
        texts = [text for text, own in class_of.items() if own == target]
        count = max(1, round(share * len(texts))) if len(texts) > 1 else 0
        held.update(texts[at] for at in rng.permutation(len(texts))[:count])
    if not held:
        raise UnslantError(f"{examples.name} has too few rows to hold some out. Add rows, or give `dev=`.")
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
    """Keep the training rows whose text is not reported on."""
    reported = set(dev.texts)
    kept = [at for at, text in enumerate(train.texts) if text not in reported]
    if not kept:
        raise UnslantError(f"every row of {train.name} is also in {dev.name}. Give other rows, or no `dev=`.")
    if shared := len(train) - len(kept):
        warn(f"{shared:,} row(s) of {train.name} are also in {dev.name}, and are not trained on.")
    return train.rows(kept)


def _key(label: str) -> str:
    """A spreadsheet turns 1 into 1.0 and true into TRUE."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", label).casefold()


def read_split(
    train: StrPath, dev: StrPath | None, columns: Columns, max_rows: int | None, seed: int
) -> tuple[Examples, Examples]:
    """Read the rows to train on and those to report on. `train` may be a GLUE task's folder."""
    if max_rows is not None and max_rows < 2:
        raise UnslantError(f"`max_rows=` is {max_rows}. Give 2 or more.")
    if (folder := Path(train).expanduser()).is_dir():
        if (found := _part(folder, "train")) is None:
            raise UnslantError(f"{train} has no train.tsv. Give a GLUE task's folder, or a table's own path.")
        train, dev = found, dev or _part(folder, "dev", "validation", "dev_matched")
    rows = read_examples(train, columns)
    classes_of(rows)
    rows, held_out = hold_out(rows, seed) if dev is None else (rows, read_examples(dev, columns))
    rows = apart_from(rows, held_out).sample(max_rows, seed)
    check_dev(rows, held_out)
    return rows, held_out


def _part(folder: Path, *names: str) -> Path | None:
    files = sorted(file for file in folder.iterdir() if file.is_file())
    return next((file for name in names for file in files if file.name.lower().split(".")[0] == name), None)
