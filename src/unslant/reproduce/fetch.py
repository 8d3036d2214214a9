"""The public data that the reproductions read: its pinned sources on GitHub, and how to get it.

The download is ours and not pooch's, which checks a file only as it arrives, while some pins are of a file
made from several; and which sets no limit on what a mirror may send.
"""

import hashlib
import io
import json
import time
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit
from urllib.request import urlopen
from zipfile import BadZipFile, ZipFile

from unslant.core.atomic import StrPath, check_target, place_to_keep, write_file
from unslant.core.errors import UnslantError, first_line, unknown_choice, warn
from unslant.core.files.structured import read_document
from unslant.core.progress import Progress, silent

LICENCES_FILE = "LICENCES.txt"
FILES, ARCHIVES = "https://raw.githubusercontent.com", "https://codeload.github.com"
MAX_BYTES = 500_000_000
PAUSES = (1.0, 4.0)  # seconds before each further try
_TIMEOUT_SECONDS = 60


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

    def describe(self) -> str:
        origins = dict.fromkeys(f"From: github.com/{own.repository} at {own.commit}" for own in self.files)
        return "\n  ".join(
            (f"{self.name}: {self.what}", f"Credit: {self.credit}", f"Licence: {self.licence}", *origins)
        )


def data_sets() -> list[DataSet]:
    return [
        DataSet(name, entry["paper"], entry["what"], entry["credit"], entry["licence"], tuple(_files(entry)))
        for name, entry in read_document(Path(__file__).with_name("data") / "sources.toml").items()
    ]


def _files(entry: dict[str, Any]) -> Iterator[DataFile]:
    for origin in entry["origins"]:
        folder = f"{origin['folder']}/" if origin["folder"] else ""
        for name, listed in origin["files"].items():
            file = {"sha256": listed} if isinstance(listed, str) else listed
            path = str(PurePosixPath(origin["into"], name))
            sources = tuple(folder + each for each in file.get("from", [name]))
            pin = origin["repository"], origin["commit"]
            yield DataFile(path, file["sha256"], *pin, sources, file.get("made"))


@dataclass(frozen=True)
class Fetched:
    folder: Path
    sets: tuple[DataSet, ...]
    downloaded: tuple[str, ...]
    kept: tuple[str, ...]  # files that were there, with the right checksum


def choose_sets(only: str | Collection[str] = ()) -> list[DataSet]:
    """Choose sets by their own names or their paper's; all if none is named."""
    sets, names = data_sets(), only.replace(",", " ").split() if isinstance(only, str) else only
    known = dict.fromkeys([*(each.paper for each in sets), *(each.name for each in sets)])
    wanted = [name.lower() for name in names]
    for name in wanted:
        if name not in known:
            raise unknown_choice("paper or data set", name, known)
    return [each for each in sets if not wanted or each.name in wanted or each.paper in wanted]


def fetch_data(
    folder: StrPath,
    only: str | Collection[str] = (),
    *,
    mirror: str | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> Fetched:
    """Download what `folder` lacks. A file is written only if its checksum is the pinned one.

    Args:
        folder: The folder to fill.
        only: Names of papers or of single sets. By default, all.
        mirror: The address of a server with GitHub's paths, in its place.
        force: Move aside files whose checksum differs.
        progress: Is told how far the work is.
    """
    root, sets = Path(folder).expanduser(), choose_sets(only)
    if mirror is not None:
        check_mirror(mirror)
    files = [file for each in sets for file in each.files]
    missing = [file for file in files if not _is_pinned(root / file.path, file)]
    for file in missing:
        if (root / file.path).is_file() and not force:
            raise UnslantError(
                f"{root / file.path} is not the pinned file: its checksum differs. Move it away, or let "
                "`force=True` move it aside."
            )
        check_target(root / file.path, folder=False, force=force)
    aside = place_to_keep(root)
    for done, file in enumerate(missing):
        progress("Downloading", done, len(missing))
        content = _checked_content(file, mirror)
        if not (root / LICENCES_FILE).exists():
            write_file(root / LICENCES_FILE, "\n\n".join(map(DataSet.describe, data_sets())) + "\n")
        if (root / file.path).is_file():  # a download is whole or absent, so this one is the user's
            (aside / file.path).parent.mkdir(parents=True, exist_ok=True)
            (root / file.path).rename(aside / file.path)
            warn(f"{root / file.path} was not the pinned file, and is kept in {aside}.")
        write_file(root / file.path, content)
    kept = tuple(file.path for file in files if file not in missing)
    return Fetched(root, tuple(sets), tuple(file.path for file in missing), kept)


def _is_pinned(path: Path, file: DataFile) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == file.sha256


def _checked_content(file: DataFile, mirror: str | None) -> bytes:
    wrong = UnslantError(
        f"what was downloaded for {file.path} from {mirror or file.repository} does not have the pinned "
        "checksum, so it was not saved. Check for a proxy or a mirror that changes files."
    )
    try:
        content = CONVERSIONS[file.conversion](download(file, mirror))
    except UnslantError:
        raise
    except (BadZipFile, zlib.error, ValueError, KeyError, TypeError, AttributeError) as error:
        raise wrong from error
    if hashlib.sha256(content).hexdigest() != file.sha256:
        raise wrong
    return content


def check_mirror(mirror: str) -> None:
    try:
        parts = urlsplit(mirror)
        is_address = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address:
        raise UnslantError(f"the mirror {mirror!r} is no address. Start it with http:// or https://.")


def download(file: DataFile, mirror: str | None) -> list[bytes]:
    """Get a file's sources, in order. A folder comes from the repository's archive, sorted by name."""
    found = []
    for source in file.sources:
        if not source.endswith("/"):
            found.append(_get(mirror or FILES, f"{file.repository}/{file.commit}/{source}"))
            continue
        zipped = _get(mirror or ARCHIVES, f"{file.repository}/zip/{file.commit}")
        with ZipFile(io.BytesIO(zipped)) as archive:
            names = (name for name in archive.namelist() if name.partition("/")[2].startswith(source))
            found += [archive.read(name) for name in sorted(names) if name.endswith(".txt")]
    return found


def _get(host: str, path: str) -> bytes:
    url = f"{host.rstrip('/')}/{quote(path)}"
    pauses = list(PAUSES)
    while True:
        try:
            return _read(url)
        except UnslantError:
            raise
        except (OSError, HTTPException, ValueError) as error:
            if not pauses or (isinstance(error, HTTPError) and error.code < 500 and error.code != 429):
                raise UnslantError(
                    f"{url} could not be downloaded ({first_line(error)}). Check the connection or give a "
                    "`mirror=`, and run the command again: finished files are kept."
                ) from error
            time.sleep(pauses.pop(0))


def _read(url: str) -> bytes:
    with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
        promised = int(response.headers.get("Content-Length") or 0)
        data: bytes = b"" if promised > MAX_BYTES else response.read(MAX_BYTES + 1)
    if max(promised, len(data)) > MAX_BYTES:
        raise UnslantError(f"{url} is past the limit of {MAX_BYTES:,} bytes, so it is not the pinned file.")
    if len(data) < promised:
        raise ConnectionError("the connection closed early")
    return data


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


# How a source's files become the one that the reproductions read.
CONVERSIONS: dict[str | None, Callable[[Sequence[bytes]], bytes]] = {
    None: b"".join,
    "one-a-line": lambda files: _lines(" ".join(file.decode().split()) for file in files),
    "sentence-first": _sentence_first,
    "qnli-table": _qnli_table,
}
