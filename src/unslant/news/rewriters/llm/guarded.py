"""The default mode: several wordings, the guard, one more try with its objections, and then the rules."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from unslant.core.errors import warn
from unslant.core.progress import Progress
from unslant.italian.tokens import keys
from unslant.news.guard.verdict import Problem
from unslant.news.rewriters.llm.backend import Reply, Sampling
from unslant.news.rewriters.llm.briefing import brief
from unslant.news.rewriters.llm.disclosure import is_worth_asking
from unslant.news.rewriters.llm.model import LanguageModel
from unslant.news.rewriters.llm.replies import fault_of, tally, wordings_of
from unslant.news.rewriters.protocol import Request
from unslant.news.rewriters.rules.engine import RulesRewriter
from unslant.news.rewriters.vetting import vet

_SPARE_LINES = 2  # read beyond the number asked for, in case a courtesy was taken for a wording


@dataclass
class _Attempt:
    request: Request
    passed: list[str] = field(default_factory=list)
    rejected: dict[str, Sequence[Problem]] = field(default_factory=dict)
    fault: str = ""

    def judge(self, reply: Reply, count: int) -> None:
        source = self.request.scene.sentence.text
        wordings = wordings_of(reply, source)[: count + _SPARE_LINES]
        for wording in wordings:
            if "’" in source and "'" not in source:
                wording = wording.replace("'", "’")
            if _words(wording) == _words(source):
                self.rejected[wording] = ()
            elif problems := vet(self.request, wording).problems:
                self.rejected[wording] = problems
            else:
                self.passed.append(wording)
        if not wordings:
            self.fault = fault_of(reply, source)
        else:
            self.fault = "stopped by the guard" if any(self.rejected.values()) else "left unchanged"


def rewrite_guarded(
    model: LanguageModel, sampling: Sampling, requests: Sequence[Request], progress: Progress
) -> list[list[str]]:
    attempts = [_Attempt(request) for request in requests]
    pending = asked = [each for each in attempts if is_worth_asking(each.request)]
    for draw in range(2):
        prompts = (brief(each.request, sampling.candidates, each.rejected) for each in pending)
        replies = model.ask([sampling.question(prompt, draw) for prompt in prompts], progress, again=draw > 0)
        for done, (attempt, reply) in enumerate(zip(pending, replies, strict=True)):
            progress("Checking the model's wordings", done, len(pending))
            attempt.judge(reply, sampling.candidates)
        # The same limit would cut the reply off again.
        pending = [each for each in pending if not each.passed and each.fault != "cut off"]
    if failed := [each.fault for each in asked if not each.passed]:
        warn(
            f"{model.name} gave no usable wording for {len(failed):,} of {len(asked):,} sentences "
            f"({tally(failed)}). Any suggestions for those come from the rules."
        )
    return [each.passed or _by_rules(each.request) for each in attempts]


def _by_rules(request: Request) -> list[str]:
    [wordings] = RulesRewriter().rewrite([request])
    return [wording for wording in wordings if vet(request, wording).ok]


def _words(text: str) -> list[str]:
    return [key for key in keys(text) if key[0].isalnum()]
