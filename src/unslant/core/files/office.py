"""Telling Word and Excel files from each other, and from what only looks like them."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Literal

from unslant.core.errors import UnslantError, first_line

MAX_FILE_BYTES = 50_000_000
MAX_UNZIPPED_BYTES = 200_000_000

_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_AS_DOCUMENT = "Save it as .docx or plain text."
_AS_TABLE = "Save it as .xlsx or CSV."
_OTHER_FORMATS = {
    b"%PDF-": "a PDF. Copy its text into a plain text or .docx file.",
    b"{\\rtf": f"an RTF document. {_AS_DOCUMENT}",
    b"bplist0": "a Safari web archive. Save the page as HTML (Page Source).",
    b"From: <Saved by": "a web archive (.mhtml). Save the page as HTML only.",
}


def is_office(head: bytes) -> bool:
    return head.startswith((_ZIP, _COMPOUND))


def refuse_other_formats(head: bytes, name: str) -> None:
    for magic, message in _OTHER_FORMATS.items():
        if head.startswith(magic):
            raise UnslantError(f"{name} is {message}")


def whole_bytes(stream: IO[bytes], name: str) -> bytes:
    data = stream.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise UnslantError(
            f"{name} is past the limit of {MAX_FILE_BYTES // 10**6} MB. "
            "Remove its pictures, or save it as plain text or CSV."
        )
    return data


def workbook_bytes(stream: IO[bytes], name: str) -> bytes:
    data = whole_bytes(stream, name)
    if office_kind(data, name) != "xlsx":
        raise UnslantError(f"{name} is a Word document. Give CSV, TSV, xlsx or JSON Lines.")
    return data


def office_kind(data: bytes, name: str) -> Literal["docx", "xlsx"]:
    """What an Office file holds, whatever its name says. Any other kind is refused."""
    if data.startswith(_COMPOUND):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise _protected(name)
        if "WordDocument".encode("utf-16-le") in data:
            raise UnslantError(f"{name} is an old Word file (.doc). {_AS_DOCUMENT}")
        raise UnslantError(
            f"{name} is an old Office file (.doc, .xls), or is protected by a password. "
            "Save it as .docx or .xlsx, without a password."
        )
    with blaming(name), zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        if any(member.flag_bits & 1 for member in members):
            raise _protected(name)
        if sum(member.file_size for member in members) > MAX_UNZIPPED_BYTES:
            raise UnslantError(
                f"{name} unzips to more than the limit of {MAX_UNZIPPED_BYTES // 10**6} MB. "
                "Save it as plain text or CSV."
            )
        folders = {member.filename.partition("/")[0] for member in members}
        if "word" in folders:
            return "docx"
        if "xl" in folders:
            return "xlsx"
        if "mimetype" in folders and b"opendocument" in (kind := archive.open("mimetype").read(100)):
            if b"spreadsheet" in kind:
                raise UnslantError(f"{name} is an OpenDocument spreadsheet (.ods). {_AS_TABLE}")
            raise UnslantError(f"{name} is an OpenDocument file (.odt). {_AS_DOCUMENT}")
    raise UnslantError(f"{name} is a zip archive, but neither .docx nor .xlsx. Unzip it, or export its text.")


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Parsers fail on a damaged file with every kind of exception."""
    try:
        yield
    except UnslantError:
        raise
    except Exception as error:
        raise UnslantError(
            f"{name} is damaged or cut short ({first_line(error)}). Open it and save it again."
        ) from error


def _protected(name: str) -> UnslantError:
    return UnslantError(f"{name} is protected by a password. Save a copy without one.")
