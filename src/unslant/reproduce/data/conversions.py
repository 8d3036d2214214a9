"""A source's files -> the file that the reproductions read."""

import json
from collections.abc import Callable, Iterable, Sequence


def _one_a_line(files: Sequence[bytes]) -> bytes:
    return _lines(" ".join(file.decode().split()) for file in files)


def _sentence_first(files: Sequence[bytes]) -> bytes:
    """The copy has the label first, and a header of its own."""
    rows = (line.decode().partition("\t") for line in files[0].splitlines()[1:])
    return _lines(["sentence\tlabel", *(f"{sentence}\t{label}" for label, _, sentence in rows)])


def _qnli_table(files: Sequence[bytes]) -> bytes:
    rows = (row for file in files for row in json.loads(file).values())
    lines = (f"{at}\t{row['text_a']}\t{row['text_b']}\t{row['label']}" for at, row in enumerate(rows))
    return _lines(["index\tquestion\tsentence\tlabel", *lines])


def _lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


CONVERSIONS: dict[str | None, Callable[[Sequence[bytes]], bytes]] = {
    None: b"".join,
    "one-a-line": _one_a_line,
    "sentence-first": _sentence_first,
    "qnli-table": _qnli_table,
}
