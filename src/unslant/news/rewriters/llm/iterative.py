"""The paper's iterative few-shot: the model's part of each step. A person edits and picks between them."""

from collections.abc import Sequence
from dataclasses import dataclass

from unslant._version import __version__
from unslant.core.errors import UnslantError, check_range
from unslant.core.language import Language
from unslant.core.progress import Progress, silent
from unslant.italian.tokens import Typography
from unslant.news.case import Case
from unslant.news.examples import Pair
from unslant.news.guard.verdict import Problem
from unslant.news.rewriters.llm.engine import rewrite_raw
from unslant.news.rewriters.llm.model import LONG_MAX_TOKENS, PAPER_TEMPERATURE, LanguageModel, Sampling
from unslant.news.rewriters.llm.prompts import (
    SHOTS,
    Prompt,
    SavedPrompt,
    as_examples,
    drawn,
    filled,
    iterative_template,
    texts,
)
from unslant.news.rewriters.llm.replies import answer_of, fault_of, tally
from unslant.news.rewriters.protocol import Request
from unslant.news.rewriters.vetting import vet
from unslant.news.scene import Scene, Sentence

EXAMPLES = 5


@dataclass(frozen=True)
class Offer:
    text: str
    problems: tuple[Problem, ...]


class PromptMaker:
    """Takes the model's part in making a few-shot prompt.

    People who give the same pairs and seed get the same `samples` and `sentences`, as in the paper.

    Args:
        model: From `open_model`.
        pairs: Sentences with low and high blame.
        count: Examples that the prompt is to have.
        candidates, temperature, max_tokens, seed: As for `LlmRewriter`.
        name: What messages call `pairs`.
    """

    def __init__(
        self,
        model: LanguageModel,
        pairs: Sequence[Pair],
        *,
        count: int = EXAMPLES,
        candidates: int = 5,
        temperature: float = PAPER_TEMPERATURE,
        max_tokens: int = LONG_MAX_TOKENS,
        seed: int = 0,
        name: str = "the table",
    ) -> None:
        check_range("`count=`", count, 1, 50)
        self.model, self.count = model, count
        self.sampling = Sampling(candidates, temperature, max_tokens, seed)
        distinct = drawn(pairs, seed)
        if len(distinct) <= count:
            raise UnslantError(
                f"{name} has {len(distinct)} different low sentences, and {count} examples need {count + 1}. "
                "Give more pairs, or lower `count=`."
            )
        shown = min(SHOTS, len(distinct) - count)
        self.samples = distinct[:shown]
        self.sentences = [pair.low for pair in distinct[shown:]]  # more than `count`, so some can be skipped

    def explain(self, progress: Progress = silent) -> str:
        """Ask the model how the sample pairs differ, and tell `progress` of it."""
        prompt = filled(texts()["iterative"]["explain"], EXAMPLES=as_examples(self.samples))
        [reply] = self.model.ask([self.sampling.question(prompt)], progress)
        if definition := " ".join(answer_of(reply).split()):
            return definition + " […]" * (reply.ending == "cut off")
        raise UnslantError(
            f"{self.model.name} gave no definition ({tally([fault_of(reply, '')])}). "
            "Try another `seed=`, or give your own `definition=`."
        )

    def offers(
        self,
        definition: str,
        sentence: str,
        turn: int = 0,
        language: Language = "it",
        progress: Progress = silent,
    ) -> list[Offer]:
        """Ask for zero-shot wordings, each with the guard's objections.

        Args:
            definition: Of the task.
            sentence: One of `sentences`.
            turn: Each draws new wordings.
            language: Of the objections.
            progress: Told of the wait.
        """
        prompt, first = Prompt("zero-shot", iterative_template(definition)), turn * self.sampling.candidates
        [wordings] = rewrite_raw(self.model, self.sampling, prompt, [sentence], progress, first)
        return [judged(sentence, wording, language) for wording in wordings]

    def finish(
        self, definition: str, examples: Sequence[Pair], explanation: str | None = None
    ) -> SavedPrompt:
        """Make a prompt of the `definition`, the picked `examples` and the model's own `explanation`."""
        fitted_on = {
            "model": self.model.name,
            "method": "iterative few-shot",
            "seed": self.sampling.seed,
            "temperature": self.sampling.temperature,
            "sample_pairs": len(self.samples),
            "explanation": explanation,
            "unslant": __version__,
        }
        return SavedPrompt(definition, tuple(examples), fitted_on)


def judged(sentence: str, wording: str, language: Language = "it") -> Offer:
    """Vet it without a card: the prompt shows none, so adding even a true fact would teach guessing."""
    request = Request(Scene(Sentence.alone(sentence), Case()), (), Typography.of(sentence))
    return Offer(wording, vet(request, wording, language).problems)
