"""Many questions to one model: from the cache if they can be, a few at a time, and again after a failure."""

import threading
from collections.abc import Sequence

from unslant.core.errors import check_range
from unslant.core.progress import Progress, silent
from unslant.core.remote.retrying import Retrying
from unslant.core.remote.threads import in_threads
from unslant.news.rewriters.llm.backend import Backend, Question, Reply
from unslant.news.rewriters.llm.cache import Cache, cache_key
from unslant.news.rewriters.llm.replies import is_worth_keeping


class LanguageModel:
    """Callers on several threads share its limit of concurrency, and the pauses that the server asks for."""

    def __init__(
        self, backend: Backend, cache: Cache | None = None, concurrency: int = 4, retries: int = 4
    ) -> None:
        check_range("--concurrency", concurrency, 1, 256)
        self.name = backend.name
        self._backend, self._cache, self._concurrency = backend, cache, concurrency
        self._slots = threading.Semaphore(concurrency)
        self._retrying = Retrying(retries, " The replies so far are kept." * bool(cache))

    def ask(
        self, questions: Sequence[Question], progress: Progress = silent, again: bool = False
    ) -> list[Reply]:
        """A reply for each, in order, or else one error. `again` only changes the words of the progress."""
        stage = f"Asking {self.name}{' again' * again}"
        distinct, stop = list(dict.fromkeys(questions)), threading.Event()
        replies: dict[Question, Reply] = {}

        def answer(question: Question) -> Reply:
            return self._answer(question, stop)

        progress(stage, 0, len(distinct))
        try:
            for result in (
                in_threads(answer, distinct, self._concurrency, stop)
                if self._backend.is_remote
                else ((each, answer(each)) for each in distinct)  # torch aborts if a daemon runs it at exit
            ):
                replies.update([result] if result else [])
                is_paused = self._retrying.is_paused
                progress("Waiting, as the server asks" if is_paused else stage, len(replies), len(distinct))
        finally:
            stop.set()
        return [replies[question] for question in questions]

    def _answer(self, question: Question, stop: threading.Event) -> Reply:
        key = cache_key(self._backend.identity, question)
        if self._cache and (known := self._cache.read(key)):
            return known
        with self._slots:
            reply = self._retrying.run(lambda: self._backend.answer(question), stop)
        if self._cache and is_worth_keeping(reply, question.prompt):
            self._cache.write(key, reply)
        return reply
