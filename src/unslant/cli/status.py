"""Progress on standard error: one changing line on a terminal, an occasional line in a log."""

import re
import shutil
import sys
import threading
import time
from typing import Self

_QUIET_SECONDS = 1.5  # work that ends sooner needs no progress
_TICK_SECONDS = 0.25
_LOG_SECONDS = 10
_PARAMETER = re.compile(r"`([a-z][a-z_0-9]*)=([^`\n]*)`")
_FLAGS: dict[str, str] = {}  # where a flag is not called as its parameter is


def in_flags(message: str) -> str:
    """Word a library message for the command line: `top_k=` becomes --top-k, and `force=True` --force."""

    def flag(match: re.Match[str]) -> str:
        name, value = _FLAGS.get(match[1], match[1].replace("_", "-")), match[2].strip("'\"")
        spelt = f"-{name}" if len(name) == 1 else f"--{name}"
        return {"": spelt, "True": spelt, "False": f"--no-{name}"}.get(value, f"{spelt} {value}")

    return _PARAMETER.sub(flag, message)


class Status:
    """A `Progress` that draws from a thread, so that it also shows while a library blocks."""

    def __init__(self) -> None:
        self._state: tuple[str, int, int | None] = ("", 0, None)
        self._started = time.monotonic()
        self._logged = ("", 0.0)
        self._stream = sys.stderr  # kept, since a noisy library's is redirected for a while
        self._on_terminal = self._stream.isatty()
        self._drawn = 0
        self._lock, self._stopped = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._tick, daemon=True)

    def __call__(self, stage: str, done: int = 0, total: int | None = None) -> None:
        self._state = (stage, done, total)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        """Call before printing results."""
        self._stopped.set()
        self._thread.join()
        self._erase()

    def note(self, line: str) -> None:
        with self._lock:
            self._erase()
            print(in_flags(line), file=self._stream, flush=True)

    def _tick(self) -> None:
        wait = _QUIET_SECONDS
        while not self._stopped.wait(wait):
            wait = _TICK_SECONDS
            stage, done, total = self._state
            if not stage:
                continue
            elapsed = time.monotonic() - self._started
            count = f": {done:,} of {total:,}" if total else f": {done:,}" if done else ""
            line = f"[{elapsed:3.0f} s] {stage}{count}"
            if self._on_terminal:
                self._draw(line[: shutil.get_terminal_size().columns - 1])
            elif stage != self._logged[0] or elapsed - self._logged[1] >= _LOG_SECONDS:
                self._logged = (stage, elapsed)
                self.note(line)

    def _draw(self, line: str) -> None:
        with self._lock:
            print(f"\r{line.ljust(self._drawn)}", end="", file=self._stream, flush=True)
            self._drawn = len(line)

    def _erase(self) -> None:
        if self._drawn:
            print(f"\r{' ' * self._drawn}\r", end="", file=self._stream, flush=True)
            self._drawn = 0
