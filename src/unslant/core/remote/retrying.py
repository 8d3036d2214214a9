"""Trying a request again: after the pause that the server asks for, or else ever more slowly."""

import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import TypeVar

from unslant.core.errors import UnslantError, check_range

FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 120

Answer = TypeVar("Answer")


class TransientError(UnslantError):
    """The same request may get an answer later."""

    def __init__(self, message: str, *, wait: float | None = None, timed_out: bool = False) -> None:
        super().__init__(message)
        self.wait, self.timed_out = wait, timed_out


class Retrying:
    """Callers on several threads share its pauses. `comfort` ends the message when it gives up."""

    def __init__(self, retries: int, comfort: str = "") -> None:
        check_range("--retries", retries, 0, 100)
        self._retries, self._comfort = retries, comfort
        self._paused_until, self._lock = 0.0, threading.Lock()

    @property
    def is_paused(self) -> bool:
        return time.monotonic() < self._paused_until

    def run(self, attempt: Callable[[], Answer], stop: threading.Event) -> Answer:
        failures = time_outs = 0
        while True:
            while (pause := self._paused_until - time.monotonic()) > 0 and not stop.wait(pause):
                pass
            if stop.is_set():
                raise CancelledError
            try:
                return attempt()
            except TransientError as error:
                failures, time_outs = failures + 1, time_outs + error.timed_out
                # A request that timed out may still be running, and paid for.
                if failures > self._retries or time_outs > 1 or (error.wait or 0) > LONGEST_WAIT_SECONDS:
                    raise self._give_up(error, failures) from None
                if error.wait:
                    with self._lock:
                        self._paused_until = max(self._paused_until, time.monotonic() + error.wait)
                else:
                    stop.wait(min(FIRST_WAIT_SECONDS * 2 ** (failures - 1), 30) * random.uniform(0.5, 1))

    def _give_up(self, error: TransientError, failures: int) -> UnslantError:
        if error.wait and error.wait > LONGEST_WAIT_SECONDS:
            rest = f", and asks for a wait of {error.wait / 60:,.0f} minutes. Run it again then."
        else:
            remedy = "Raise --timeout" if error.timed_out else "Run it again later"
            rest = (
                f"{f', at the last of {failures} tries' * (failures > 1)}. {remedy}, or lower --concurrency."
            )
        return UnslantError(f"{error}{rest}{self._comfort}")
