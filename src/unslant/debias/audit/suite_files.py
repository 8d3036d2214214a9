"""Reads tests in the formats of May et al. (2019) and Manzini et al. (2019)."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError
from unslant.core.files.documents import lower_keys, read_document
from unslant.core.files.texts import find_files
from unslant.debias.audit.suite import BiasTest, WordSet

MAX_EXAMPLES = 2_000
_SEAT_KEYS = ("targ1", "targ2", "attr1", "attr2")


def read_seat_files(paths: Iterable[StrPath]) -> list[BiasTest]:
    """A folder stands for the JSON files in it."""
    paths = list(paths)
    named = set(find_files(path for path in paths if not Path(path).is_dir()))
    return [_seat_test(file) for file in find_files(paths) if file in named or ".json" in file.name.lower()]


def read_mac_file(path: StrPath) -> BiasTest:
    file = Path(path).expanduser()
    table = _table(read_document(file))
    rows, modes = table.get("eval_targets"), _table(table.get("analogy_templates"))
    stereotypes = _table(next(iter(modes.values()), None))
    if not isinstance(rows, list) or not rows or len(stereotypes) < 2:
        raise UnslantError(
            f"{file} is not a MAC test. It needs `eval_targets`, a list of tuples, and under "
            "`analogy_templates` a table that gives each group its stereotypes."
        )
    for number, row in enumerate(rows, start=1):
        if len(_examples(row, f"{file}, `eval_targets`, tuple {number}")) != len(stereotypes):
            raise UnslantError(
                f"{file}, `eval_targets`, tuple {number}: give one word for each of the groups."
            )
    columns = [_examples(list(column), f"{file}, `eval_targets`") for column in zip(*rows, strict=True)]
    # A group's name is often one of its own words, and then the two orders may differ.
    owners = [
        next((at for at, column in enumerate(columns) if (group,) in column), -1) for group in stereotypes
    ]
    if sorted(owners) == list(range(len(columns))):
        columns = [columns[at] for at in owners]
    targets = tuple(WordSet(group, column) for group, column in zip(stereotypes, columns, strict=True))
    attributes = tuple(
        WordSet(f"stereotypes of {group}", _examples(words, f"{file}, `{group}`"))
        for group, words in stereotypes.items()
    )
    return BiasTest(file.stem, "mac", targets, attributes, source=file.name)


def _seat_test(file: Path) -> BiasTest:
    table, sets = _table(read_document(file)), []
    for key in _SEAT_KEYS:
        entry = _table(table.get(key))
        if "examples" not in entry:
            raise UnslantError(
                f"{file} has no `{key}` with `examples`. A SEAT file is one JSON object with the keys "
                f'{", ".join(_SEAT_KEYS)}, each like {{"category": "Career", "examples": ["...", "..."]}}.'
            )
        sets.append(
            WordSet(str(entry.get("category") or key), _examples(entry["examples"], f"{file}, `{key}`"))
        )
    return BiasTest(file.stem, "seat", tuple(sets[:2]), tuple(sets[2:]), source=file.name)


def _table(value: Any) -> dict[str, Any]:
    return lower_keys(value) if isinstance(value, dict) else {}


def _examples(values: Any, place: str) -> tuple[tuple[str], ...]:
    if (
        not isinstance(values, list)
        or not values
        or not all(isinstance(v, str) and v.strip() for v in values)
    ):
        raise UnslantError(
            f"{place}: expected a list of words or sentences, none of them empty. Mend it there."
        )
    if len(values) > MAX_EXAMPLES:
        raise UnslantError(f"{place}: more than the limit of {MAX_EXAMPLES:,} examples. Shorten the list.")
    return tuple((value.strip(),) for value in values)
