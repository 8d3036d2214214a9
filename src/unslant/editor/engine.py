"""A slow engine made fit for typing: asked once a sentence, and never the reason for an empty page."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import replace

from unslant.core.errors import UnslantError, warn
from unslant.core.progress import Progress, silent
from unslant.news.rewriters.protocol import Request, Rewriter
from unslant.news.rewriters.rules.engine import RulesRewriter

REMEMBERED = 2048  # sentences, in memory alone

_A_TURN = 8  # sentences; what was paid for is kept even if the journalist types on


class RememberingRewriter:
    def __init__(self, engine: Rewriter) -> None:
        self.name, self._engine = engine.name, engine
        self._recent: OrderedDict[Hashable, list[str]] = OrderedDict()
        self._lock = threading.Lock()

    def rewrite(self, requests: Sequence[Request], progress: Progress = silent) -> list[list[str]]:
        keys = list(map(_key, requests))
        with self._lock:
            known = {key: self._recent[key] for key in keys if key in self._recent}
        new = [each for each in dict(zip(keys, requests, strict=True)).items() if each[0] not in known]
        try:
            for start in range(0, len(new), _A_TURN):
                progress("Rewriting sentences", start, len(new))
                turn = dict(new[start : start + _A_TURN])
                known.update(zip(turn, self._engine.rewrite(list(turn.values())), strict=True))
        except UnslantError as error:
            warn(f"the rules wrote these suggestions, since the engine failed: {error}", "engine")
        finally:
            self._remember(known)
        return [
            known[key] if key in known else RulesRewriter().rewrite([request])[0]
            for key, request in zip(keys, requests, strict=True)
        ]

    def _remember(self, answers: dict[Hashable, list[str]]) -> None:
        with self._lock:
            for key, wordings in answers.items():
                self._recent[key] = wordings
                self._recent.move_to_end(key)
            while len(self._recent) > REMEMBERED:
                self._recent.popitem(last=False)


def _key(request: Request) -> Hashable:
    """Without what only the gate reads, which edits elsewhere change. A review vets each wording afresh."""
    scene = request.scene
    rules = tuple(each.rule.name for each in request.findings)
    return (
        replace(scene.sentence, start=0),
        scene.case,
        replace(scene.thread, doubt=None, next_sentence=""),
        rules,
    )
