"""The list of pinned sources."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from unslant.core.files.documents import read_document


@dataclass(frozen=True)
class DataFile:
    path: str  # in the data folder
    sha256: str
    repository: str
    commit: str
    sources: tuple[str, ...]  # in the repository; one that ends in a slash is a folder
    conversion: str | None


@dataclass(frozen=True)
class DataSet:
    name: str
    paper: str
    what: str
    credit: str
    licence: str
    files: tuple[DataFile, ...]

    @property
    def origins(self) -> list[str]:
        return list(dict.fromkeys(f"github.com/{file.repository} at {file.commit}" for file in self.files))


def data_sets() -> list[DataSet]:
    return [
        DataSet(name, entry["paper"], entry["what"], entry["credit"], entry["licence"], tuple(_files(entry)))
        for name, entry in read_document(Path(__file__).with_name("sources.toml")).items()
    ]


def _files(entry: dict[str, Any]) -> Iterator[DataFile]:
    for origin in entry["origins"]:
        folder = f"{origin['folder']}/" if origin["folder"] else ""
        for name, listed in origin["files"].items():
            file = {"sha256": listed} if isinstance(listed, str) else listed
            yield DataFile(
                str(PurePosixPath(origin["into"], name)),
                file["sha256"],
                origin["repository"],
                origin["commit"],
                tuple(folder + source for source in file.get("from", [name])),
                file.get("made"),
            )
