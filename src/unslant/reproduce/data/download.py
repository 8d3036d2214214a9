"""Files of a GitHub repository at a commit, from GitHub or from a mirror with the same paths."""

import io
import time
import zipfile
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit
from urllib.request import urlopen

from unslant.core.errors import UnslantError, first_line
from unslant.reproduce.data.sources import DataFile

FILES, ARCHIVES = "https://raw.githubusercontent.com", "https://codeload.github.com"
MAX_BYTES = 500_000_000
PAUSES = (1.0, 4.0)  # seconds before each further try
_TIMEOUT_SECONDS = 60


def check_mirror(mirror: str) -> None:
    try:
        parts = urlsplit(mirror)
        is_address = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address:
        raise UnslantError(
            f"the mirror {mirror!r} is no address. Give one that starts with http:// or https://."
        )


def download(file: DataFile, mirror: str | None) -> list[bytes]:
    """Its sources, in order. A folder comes from the repository's archive, sorted by name."""
    found = []
    for source in file.sources:
        if not source.endswith("/"):
            found.append(_get(mirror or FILES, f"{file.repository}/{file.commit}/{source}"))
            continue
        with zipfile.ZipFile(
            io.BytesIO(_get(mirror or ARCHIVES, f"{file.repository}/zip/{file.commit}"))
        ) as archive:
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
                    "--mirror, and run the command again: finished files are kept."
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
