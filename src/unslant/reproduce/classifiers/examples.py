"""GLUE's files, or a user's table -> sentences or pairs, and their labels."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import numpy as np

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, warn
from unslant.core.files.columns import column_named
from unslant.core.files.documents import is_json
from unslant.core.files.lines import Line, decode_lines, display_name, format_suffix, open_bytes
from unslant.core.files.office import is_office, refuse_other_formats, workbook_bytes
from unslant.core.files.parquet import ParquetFile, is_parquet
from unslant.core.files.records import Record, Table, delimited_table, json_table, sheet_tables
from unslant.core.files.texts import JSON_SUFFIXES, TEXT_COLUMNS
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
_COLA_ROW = re.compile(r'"?[a-z][\w-]*"?(?P<delimiter>[\t,;])"?[01](\.0)?"?\1"?[*? ]*"?\1.', re.IGNORECASE)
_NO_LABEL = re.compile(r"nan|null|#N/[AD]|#\S+[!?]", re.IGNORECASE)  # as exports write a missing value
_HEAD_LINES = 20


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
    with _tables(path, name, wanted, labelled) as (tables, is_cola):
        for table in filter(lambda table: table.sample, tables):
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


@contextmanager
def _tables(
    path: StrPath, name: str, wanted: Sequence[str], labelled: bool
) -> Iterator[tuple[list[Table], bool]]:
    if is_parquet(path):
        yield [ParquetFile(path).records()], False
        return
    with open_bytes(path) as (head, stream):
        refuse_other_formats(head, name)
        if is_office(head):
            yield sheet_tables(workbook_bytes(stream, name), name, wanted), False
            return
        lines: Iterator[Line] = (line for line in decode_lines(stream, name) if line[1].strip())
        top = list(islice(lines, _HEAD_LINES))
        if cola := _cola_header(top):
            top = [(0, cola[1]), *top[cola[0] :]]
        lines, suffix = chain(top, lines), format_suffix(path)
        has_tabs = ["\t" in text for _, text in top]
        is_tsv = any(has_tabs) and (suffix in (".tsv", ".tab") or all(has_tabs))
        if suffix in JSON_SUFFIXES or (top and top[0][1][0] == "{" and is_json(top[0][1])):
            yield [json_table(lines, name, wanted)], False
        elif labelled or cola or is_tsv or suffix in (".csv", ".tsv"):
            yield [delimited_table(lines, name, wanted, is_tsv=is_tsv)], bool(cola)
        else:
            records = (Record(f"line {number}", {"text": text}) for number, text in lines)
            yield [Table(list(islice(records, 1)), records, ["text"])], False


def _cola_header(top: list[Line]) -> tuple[int, str] | None:
    """CoLA has none, so one is made: the number of title lines that it replaces, and its text."""
    rows = [_COLA_ROW.match(text) for _, text in top]
    first = next(filter(None, rows), None)
    if first is None or 2 * sum(map(bool, rows)) < len(top) - rows.index(first):
        return None
    above, delimiter = top[: rows.index(first)], first["delimiter"]
    if any(len(list(filter(str.strip, text.split(delimiter)))) >= 3 for _, text in above):
        return None  # it has a header of its own
    return len(above), delimiter.join(("source", "label", "mark", "sentence"))


def _given(table: Table, column: str, name: str, flag: str) -> str:
    if (found := column_named(table.columns, (column, f"column {column}"))) is None:
        raise _unclear(table, f"{name} has no column {column!r}", flag)
    return found


def _label_column(table: Table, name: str, columns: Columns) -> str:
    if columns.label is not None:
        return _given(table, columns.label, name, "--label")
    others = [column for column in table.columns if column not in table.prose_columns()]
    if found := column_named(table.columns, _LABELS) or (
        len(table.columns) == 2 and len(others) == 1 and others[0]
    ):
        return found
    raise _unclear(table, f"{name} does not say which column holds the labels", "--label")


def _text_columns(table: Table, name: str, columns: Columns, label: str | None) -> list[str]:
    if columns.texts:
        return [_given(table, column, name, "--text") for column in columns.texts]
    layouts: list[list[Sequence[str]]] = [[(first,), (second,)] for first, second in _PAIRS]
    layouts.append([_TEXTS])
    for usual in layouts:
        found = [column for names in usual if (column := column_named(table.columns, names))]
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
