"""A server's response -> its JSON, or an error that says what to do."""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property
from typing import Any

from unslant.core.errors import UnslantError
from unslant.core.remote.address import Address
from unslant.core.remote.retrying import TransientError

_NOT_TAKEN = re.compile(
    r"unsupported|not support|unknown|unrecogni[sz]ed|unexpected|extra.(forbidden|input)"
    r"|not (allowed|permitted)|deprecated",
    re.I,
)


@dataclass(frozen=True)
class Response:
    status: int
    text: str
    headers: Mapping[str, str]

    @cached_property
    def document(self) -> Any:
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
            return None

    def rejects(self, parameter: str) -> bool:
        is_named = re.search(rf"\b{parameter}\b", self.text)
        return self.status in (400, 422) and bool(is_named and _NOT_TAKEN.search(self.text))

    def error(self, address: Address, model: str, doubt: str) -> UnslantError:
        """`doubt` is what else to check, if the server is there but has no such answer."""
        url, status = address.url, self.status
        if status == 401:  # its words may hold a part of the key
            if address.key:
                return UnslantError(f"{url} refused the key (401). Check the variable that holds it.")
            return UnslantError(
                f"{url} wants a key (401). Put it in an environment variable, named with --api-key-env."
            )
        if 300 <= status < 400:
            return UnslantError(
                f"{url} redirects elsewhere ({status}). Give the final address as --endpoint."
            )
        said = self.said(address)
        if "insufficient_quota" in self.text or status == 402:
            return UnslantError(f"{said}. Add credit to the account.")
        has_failed = status == 200 and re.search(r'"error"', self.text) and self.document is not None
        if status == 200 and self.document is None and self.text.lstrip()[:1] in ("{", ""):
            return TransientError(f"{url} sent a reply that breaks off")
        if status in (408, 409, 429) or (status >= 500 and status != 501) or has_failed:
            return TransientError(said, wait=retry_after(self.headers))
        if status in (200, 404, 405, 501):
            return UnslantError(
                f"{said}, and no reply. Check that the server has the model {model!r}, that --endpoint ends "
                f"as its manual says (often in /v1), and {doubt}."
            )
        remedy = (
            "Check that the key may use this model" if status == 403 else "Check the model and its options"
        )
        return UnslantError(f"{said}. {remedy}.")

    def said(self, address: Address) -> str:
        words = address.without_key(self._complaint())
        words = " ".join("".join(char if char.isprintable() else " " for char in words).split())
        return f"{address.url} answered {self.status}" + (f" ({words[:300].rstrip('. ')})" if words else "")

    def _complaint(self) -> str:
        match self.document:
            case {"error": {"message": words}} | {"error": words} | {"message": words} | {"detail": words}:
                return str(words)
        return "a web page" if self.text.lstrip().startswith("<") else self.text


def retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds, from a number or a date."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            if not math.isnan(seconds := float(headers.get(name, "")) / per_second):
                return max(seconds, 0)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(headers.get("retry-after", "")):
            return max(mktime_tz(date) - time.time(), 0)
    return None
