"""A language model on an OpenAI-compatible server."""

import re
import threading
from dataclasses import replace
from operator import attrgetter
from typing import Any

from unslant.core.errors import warn
from unslant.core.extras import require_extra
from unslant.core.remote.address import Address
from unslant.core.remote.connection import Connection
from unslant.core.remote.responses import Response
from unslant.news.rewriters.llm.backend import Api, Ending, Question, Reply

_MAX_RESPONSE_BYTES = 4_000_000
_FILTERED = re.compile(r"content[_ ](filter|policy|management)|invalid_prompt|flagged|moderation", re.I)
_COMPLETE = (None, "", "stop", "eos", "eos_token", "stop_sequence", "end_turn")
_REFUSED = ("content_filter", "refusal", "safety")


class Endpoint:
    is_remote = True

    def __init__(self, address: Address, model: str, api: Api, timeout: float) -> None:
        require_extra("llm")
        self.name, self.identity = model, f"{address.url} {api} {model}"
        self._address, self._api = address, api
        self._connection = Connection(address, timeout, _MAX_RESPONSE_BYTES)
        self._rejected: set[str] = set()
        self._lock = threading.Lock()

    def answer(self, question: Question) -> Reply:
        while True:
            settings = self._settings(question)
            response = self._post(question.prompt, settings)
            if reply := _reply_in(response):
                return replace(reply, text=self._address.without_key(reply.text))
            rejected = next(filter(response.rejects, settings), None)
            if rejected is None:
                raise response.error(self._address, self.name, "whether the model needs another --api")
            self._leave_out(rejected)

    def _settings(self, question: Question) -> dict[str, Any]:
        """Older servers ignore `max_completion_tokens` in silence, so it is the second choice."""
        is_renamed = "max_tokens" in self._rejected and self._api == "chat"
        settings = {
            "max_completion_tokens" if is_renamed else "max_tokens": question.max_tokens,
            "temperature": question.temperature,
            "seed": question.seed,
        }
        return {name: value for name, value in settings.items() if name not in self._rejected}

    def _leave_out(self, parameter: str) -> None:
        with self._lock:
            is_news = parameter not in self._rejected
            self._rejected.add(parameter)
        if is_news and (parameter != "max_tokens" or self._api != "chat"):
            warn(f"{self.name} does not take {parameter}, and runs with the server's own.")

    def _post(self, prompt: str, settings: dict[str, Any]) -> Response:
        is_chat = self._api == "chat"
        asked = {"messages": [{"role": "user", "content": prompt}]} if is_chat else {"prompt": prompt}
        route = attrgetter("chat.completions" if is_chat else "completions")
        return self._connection.post(route, model=self.name, **asked, **settings)


def _reply_in(response: Response) -> Reply | None:
    """None if it holds no answer to the question."""
    if response.status in (400, 403) and _FILTERED.search(response.text):  # reports of violence trip filters
        return Reply("", "refused")
    match response.status, response.document:
        case 200, {"choices": [dict() as choice, *_]} if choice.get("finish_reason") != "error":
            return _reply(choice)
        case 200, {"choices": []}:
            return Reply("")
    return None


def _reply(choice: dict[str, Any]) -> Reply:
    message = choice["message"] if isinstance(choice.get("message"), dict) else {}
    content = message.get("content") or choice.get("text")
    if isinstance(content, list):  # parts, among which the model's reasoning
        parts = (part for part in content if isinstance(part, dict) and part.get("type") == "text")
        content = "".join(str(part.get("text") or "") for part in parts)
    reason = choice.get("finish_reason")
    if message.get("refusal") or reason in _REFUSED:
        return Reply("", "refused")
    ending: Ending = "complete" if reason in _COMPLETE else "cut off"
    return Reply(content if isinstance(content, str) else "", ending)
