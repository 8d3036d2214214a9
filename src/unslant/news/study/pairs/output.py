"""What `make_pairs` gives, and its folder.

People work in that folder, so only our own files are replaced, and never their corrections.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from unslant._version import __version__
from unslant.core.atomic import StrPath, check_target, staged, write_file
from unslant.core.errors import UnslantError, warn
from unslant.news.examples import Labelled, Pair, as_json_lines
from unslant.news.study.pairs.material import Kind

SPREADSHEET, SUMMARY = "pairs.xlsx", "summary.json"
FORMAT, FORMAT_VERSION = "unslant.pairs", 1
_TABLES = ("pairs.jsonl", "train-pairs.jsonl", "test-pairs.jsonl", "train.jsonl", "test.jsonl")


@dataclass(frozen=True)
class Part:
    sentences: tuple[Labelled, ...]
    pairs: tuple[Pair, ...]

    @property
    def cases(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(sentence.case_id for sentence in self.sentences))

    def counts(self) -> dict[str, int]:
        high = sum(sentence.is_high for sentence in self.sentences)
        low = len(self.sentences) - high
        return {"cases": len(self.cases), "low": low, "high": high, "pairs": len(self.pairs)}


@dataclass(frozen=True)
class PairsResult:
    folder: Path
    spreadsheet: Path  # the one to correct
    kind: Kind  # of the data
    is_proposed: bool  # the pairs are a model's proposals, which nobody has checked
    train: Part
    test: Part
    left_out: Mapping[str, int]  # by reason
    settings: Mapping[str, Any]

    @property
    def pairs(self) -> tuple[Pair, ...]:
        return self.train.pairs + self.test.pairs

    def as_json(self) -> dict[str, Any]:
        return {
            "folder": str(self.folder),
            "spreadsheet": str(self.spreadsheet),
            "kind": self.kind,
            "is_proposed": self.is_proposed,
            "pairs": len(self.pairs),
            "train": self.train.counts(),
            "test": self.test.counts(),
            "left_out": dict(self.left_out),
            "settings": dict(self.settings),
        }


def is_output_folder(folder: Path) -> bool:
    return _summary(folder).get("format") == FORMAT


def lies_in(file: StrPath, folder: Path) -> bool:
    path = Path(file).expanduser()
    return str(file) != "-" and folder.resolve() in (path.resolve().parent, path.parent.resolve())


def check_output(folder: Path, data: StrPath, *, keeps_spreadsheet: bool, force: bool) -> None:
    """Refuse a folder that cannot take the pairs, before the long work."""
    if not folder.is_dir():
        check_target(folder, folder=True, force=force)
        return
    if Path(data).expanduser().resolve() == folder.resolve():
        raise UnslantError(f"{folder} is both the data and `out=`. Choose another folder for the pairs.")
    names = (*_TABLES, SUMMARY) if keeps_spreadsheet else (*_TABLES, SUMMARY, SPREADSHEET)
    theirs = () if is_output_folder(folder) else (*_TABLES, SUMMARY)
    if name := next((name for name in theirs if (folder / name).exists()), None):
        raise UnslantError(f"{folder} holds a {name} that unslant did not write. Choose another folder.")
    if not force and (name := next((name for name in names if (folder / name).exists()), None)):
        raise UnslantError(
            f"{folder} already holds {name}. Choose another folder, or write the pairs again with "
            "`force=True`, which keeps a corrected spreadsheet."
        )
    for name in names:
        check_target(folder / name, folder=False, force=force, inputs=[data])


def write_output(result: PairsResult, spreadsheet: bytes | None, *, force: bool) -> None:
    folder, train, test = result.folder, result.train, result.test
    tables: Iterable[Any] = (result.pairs, train.pairs, test.pairs, train.sentences, test.sentences)
    files = {name: as_json_lines(rows).encode() for name, rows in zip(_TABLES, tables, strict=True)}
    summary = {"format": FORMAT, "format_version": FORMAT_VERSION, "unslant": __version__, **result.as_json()}
    summary["tables_sha256"] = list(map(_sha256, files.values()))
    if spreadsheet is not None:
        files[SPREADSHEET], summary["spreadsheet_sha256"] = spreadsheet, _sha256(spreadsheet)
    files[SUMMARY] = (json.dumps(summary, indent=2) + "\n").encode()
    if not folder.is_dir():
        with staged(folder, folder=True, force=False) as draft:
            for name, content in files.items():
                (draft / name).write_bytes(content)
        return
    with ExitStack() as drafts:  # none takes its place until all are written
        for name, content in files.items():
            drafts.enter_context(staged(folder / name, folder=False, force=force)).write_bytes(content)
        _keep_corrections(folder, files)


def _keep_corrections(folder: Path, replaced: Iterable[str]) -> None:
    """Copy each file aside, unless it is still byte for byte what we wrote."""
    summary = _summary(folder)
    written = {SPREADSHEET: summary.get("spreadsheet_sha256")}
    written |= zip(_TABLES, summary.get("tables_sha256", ()), strict=False)  # early summaries have none
    for file in (folder / name for name in replaced if name in written):
        if file.exists() and _sha256(content := file.read_bytes()) != written[file.name]:
            copies = (file.with_stem(f"{file.stem}-corrected-{number}") for number in count(1))
            write_file(aside := next(copy for copy in copies if not copy.exists()), content)
            warn(f"{file} may hold corrections, so it is kept as {aside.name}.")


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _summary(folder: Path) -> dict[str, Any]:
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
    except (OSError, ValueError, RecursionError):  # then it is not ours
        return {}
    return summary if isinstance(summary, dict) else {}
