"""`unslant data fetch`."""

import hashlib
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

from unslant.core.atomic import StrPath, check_target, place_to_keep, write_file
from unslant.core.errors import UnslantError, unknown_choice, warn
from unslant.core.progress import Progress, silent
from unslant.reproduce.data.conversions import CONVERSIONS
from unslant.reproduce.data.download import check_mirror, download
from unslant.reproduce.data.sources import DataFile, DataSet, data_sets

LICENCES_FILE = "LICENCES.txt"


@dataclass(frozen=True)
class Fetched:
    folder: Path
    sets: tuple[DataSet, ...]
    downloaded: tuple[str, ...]
    kept: tuple[str, ...]  # files that were there, with the right checksum


def choose_sets(only: str | Collection[str] = ()) -> list[DataSet]:
    """By their own names or their paper's; all if none is named."""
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
    """Download what `folder` lacks. A file is written only if its checksum is the pinned one."""
    root, sets = Path(folder).expanduser(), choose_sets(only)
    if mirror is not None:
        check_mirror(mirror)
    files = [file for each in sets for file in each.files]
    missing = [file for file in files if not _is_pinned(root / file.path, file)]
    for file in missing:
        if (root / file.path).is_file() and not force:
            raise UnslantError(
                f"{root / file.path} is not the pinned file: its checksum differs. Move it away, or let "
                "--force move it aside."
            )
        check_target(root / file.path, folder=False, force=force)
    aside = place_to_keep(root)
    for done, file in enumerate(missing):
        progress("Downloading", done, len(missing))
        content = _checked_content(file, mirror)
        if not (root / LICENCES_FILE).exists():
            write_file(root / LICENCES_FILE, "\n\n".join(map(describe, data_sets())) + "\n")
        if (root / file.path).is_file():  # a download is whole or absent, so this one is the user's
            (aside / file.path).parent.mkdir(parents=True, exist_ok=True)
            (root / file.path).rename(aside / file.path)
            warn(f"{root / file.path} was not the pinned file, and is kept in {aside}.")
        write_file(root / file.path, content)
    kept = tuple(file.path for file in files if file not in missing)
    return Fetched(root, tuple(sets), tuple(file.path for file in missing), kept)


def describe(data: DataSet) -> str:
    lines = (
        f"Credit: {data.credit}",
        f"Licence: {data.licence}",
        *(f"From: {each}" for each in data.origins),
    )
    return "\n  ".join((f"{data.name}: {data.what}", *lines))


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
