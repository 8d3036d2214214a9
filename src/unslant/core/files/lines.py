"""Bytes -> lines of text, whatever encoding, line ending or gzip the file was saved with."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, first_line, warn

MAX_LINE_CHARS = 5_000_000
_HEAD_BYTES = 512

Line = tuple[int, str]

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive, or an Office file such as .xlsx or .docx",
    b"\xd0\xcf\x11\xe0": "an Office file such as .xls or .doc",
    b"%PDF-": "a PDF",
    b"{\\rtf": "an RTF document",
    b"PAR1\x15": "a Parquet file",
}
_UNDECODED = re.compile("[\udc80-\udcff]")
# Letters of another alphabet. Dashes, ellipses, quotation marks and no-break spaces do come in runs.
_UNDECODED_RUN = re.compile("(?:(?![\udc85\udc91-\udc97\udca0\udcab\udcbb])[\udc80-\udcff]){5}")
_WINDOWS_1252 = {byte: bytes([byte]).decode("cp1252", errors="ignore") for byte in range(0x80, 0x100)}
_DECODING = {0xDC00 + byte: char for byte, char in _WINDOWS_1252.items()}
_WITHOUT_BOM = {**_DECODING, 0xFEFF: ""}  # also in the middle of joined files
# Control characters in this range are Windows-1252 punctuation that was once read as Latin-1.
_REPAIRS = {**_WITHOUT_BOM, **{byte: _WINDOWS_1252[byte] for byte in range(0x80, 0xA0)}}
_TWICE_ENCODED = re.compile("â€|â\x80|Ã[\x80-\xbf]|Â[\xa0-\xbf]")


def display_name(path: StrPath) -> str:
    return "standard input" if str(path) == "-" else str(path)


def format_suffix(path: StrPath) -> str:
    """`.csv` for both `a.CSV` and `a.csv.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def read_lines(path: StrPath) -> Iterator[Line]:
    """Stream (number, text) without line endings. `-` is standard input."""
    with open_bytes(path) as (_, stream):
        yield from decode_lines(stream, display_name(path))


def decode_lines(stream: IO[bytes], name: str, *, keep_controls: bool = False) -> Iterator[Line]:
    """`read_lines`, for use inside `open_bytes`.

    With `keep_controls`, U+0080 to U+009F stay as they are instead of becoming Windows-1252 punctuation.
    """
    repairs = _WITHOUT_BOM if keep_controls else _REPAIRS
    for number, line in _checked_lines(stream, name):
        yield number, mended(line, repairs)


def as_written(stream: IO[bytes], name: str) -> tuple[str, Iterator[Line]]:
    """An encoding, and lines that give the same bytes when encoded in it with `surrogateescape`."""
    head, stream = _peek(stream)
    encoding = guess_encoding(head)
    if encoding in ("utf-16", "utf-32"):  # these would drop the byte-order mark
        encoding += "-le" if head.startswith(codecs.BOM_UTF16_LE) else "-be"
    text = io.TextIOWrapper(stream, encoding, "surrogateescape", newline="")
    return encoding, _numbered(text, name)


def mended(line: str, repairs: dict[int, str] = _REPAIRS) -> str:
    """A line without its ending, in which what was not UTF-8 is read as Windows-1252."""
    line = line.rstrip("\n\x1a")
    return line if line.isascii() else _decoded_once(line).translate(repairs)


def decode_text(stream: IO[bytes], name: str, limit: int) -> str:
    """The text character for character, less its byte-order mark and with `\\n` for every line end.

    Reading stops soon after `limit` characters, and it is for the caller to refuse so long a text.
    """
    text, is_mended = io.StringIO(), False
    for _, line in _checked_lines(stream, name):
        decoded = _decoded_once(line)
        is_mended |= decoded != line
        text.write(decoded.translate(_DECODING))
        if text.tell() > limit + 1:
            break
    if is_mended:
        warn(f"{name} has letters that were encoded twice, such as Ã¨ for è. Offsets count the mended text.")
    return text.getvalue().removeprefix("\ufeff").rstrip("\x1a")


@contextmanager
def open_bytes(path: StrPath) -> Iterator[tuple[bytes, IO[bytes]]]:
    """A file's first bytes, and a stream of all of them, out of any gzip. Failures become messages."""
    name = display_name(path)
    try:
        with ExitStack() as stack:
            raw = sys.stdin.buffer if str(path) == "-" else stack.enter_context(Path(path).open("rb"))
            head, stream = _peek(raw)
            while head.startswith(b"\x1f\x8b"):
                head, stream = _peek(gzip.GzipFile(fileobj=stream))
            yield head, stream
    except FileNotFoundError as error:
        raise UnslantError(f"{name}: no such file. Check the path.") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UnslantError(f"{name}: the gzip data is damaged or cut short. Copy it again.") from error
    except OSError as error:
        reason = error.strerror or first_line(error)
        raise UnslantError(f"{name} cannot be read: {reason}. Check the path and its permissions.") from error
    except UnicodeError as error:
        raise UnslantError(f"{name} is damaged ({first_line(error)}). Save it again as UTF-8.") from error


class _Replayed(io.RawIOBase):
    """A stream with its first bytes put back: pipes cannot seek."""

    def __init__(self, head: bytes, rest: IO[bytes] | io.BufferedIOBase) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def _peek(raw: IO[bytes] | io.BufferedIOBase) -> tuple[bytes, IO[bytes]]:
    head = raw.read(_HEAD_BYTES)
    return head, io.BufferedReader(_Replayed(head, raw))


def _text_stream(raw: IO[bytes], name: str) -> IO[str]:
    head, stream = _peek(raw)
    for magic, kind in _NOT_TEXT.items():
        if head.startswith(magic):
            raise UnslantError(f"{name} is {kind}. Save it as plain text, CSV or JSON Lines.")
    return io.TextIOWrapper(stream, encoding=guess_encoding(head), errors="surrogateescape")


def guess_encoding(head: bytes) -> str:
    """Which of the Unicode encodings a file that starts so would be in."""
    for bom, encoding in _BOMS:
        if head.startswith(bom):
            return encoding
    for zeros, letters, encoding in (
        (head[1::2], head[::2], "utf-16-le"),
        (head[::2], head[1::2], "utf-16-be"),
    ):
        if zeros.count(0) > len(zeros) / 2 and 0 not in letters:
            return encoding
    return "utf-8"


def _numbered(text: IO[str], name: str) -> Iterator[Line]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARS + 2), ""), start=1):
        if "\0" in line:
            raise UnslantError(
                f"{name}, line {number}: a NUL byte, as in binary data. Save it as plain text."
            )
        if len(line) - line.endswith("\n") > MAX_LINE_CHARS:
            raise UnslantError(
                f"{name}, line {number}: longer than the limit of {MAX_LINE_CHARS:,} characters. "
                "Split it into shorter lines."
            )
        yield number, line


def _checked_lines(stream: IO[bytes], name: str) -> Iterator[Line]:
    """Lines with their ends, in which bytes that are not UTF-8 stand as surrogates."""
    warned = False
    for number, line in _numbered(_text_stream(stream, name), name):
        if not line.isascii():
            if _UNDECODED_RUN.search(line):
                raise UnslantError(
                    f"{name}, line {number}: neither UTF-8 nor Windows-1252. Save it as UTF-8."
                )
            if not warned and _UNDECODED.search(line):
                warn(f"{name}, line {number}: not UTF-8, so read as Windows-1252.")
                warned = True
        yield number, line


def _decoded_once(line: str) -> str:
    """Undo UTF-8 that was opened as Windows-1252 and saved again: `sheâ€™s`."""
    if _TWICE_ENCODED.search(line):
        with suppress(UnicodeError):
            return b"".join(char.encode("latin-1" if char < "Ā" else "cp1252") for char in line).decode()
    return line
