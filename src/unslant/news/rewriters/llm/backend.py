"""What a language model is asked, what it answers, and what runs it."""

from dataclasses import dataclass
from typing import Literal, Protocol

from unslant.core.errors import check_range

Api = Literal["chat", "completions"]
Ending = Literal["complete", "cut off", "refused"]

APIS: tuple[Api, ...] = ("chat", "completions")
PAPER_TEMPERATURE = 0.7
PAPER_MAX_TOKENS = 256
LONG_MAX_TOKENS = 2048  # several sentences, or one after a model's reasoning
MAX_CANDIDATES = 20


@dataclass(frozen=True)
class Question:
    prompt: str  # one text, since base models have no roles and some chat models refuse a system message
    temperature: float
    max_tokens: int
    seed: int


@dataclass(frozen=True)
class Reply:
    text: str
    ending: Ending = "complete"


@dataclass(frozen=True)
class Sampling:
    candidates: int
    temperature: float
    max_tokens: int
    seed: int

    def __post_init__(self) -> None:
        check_range("--candidates", self.candidates, 1, MAX_CANDIDATES)
        check_range("--temperature", self.temperature, 0, 2)
        check_range("--max-tokens", self.max_tokens, 1, 1_000_000)

    def question(self, prompt: str, draw: int = 0) -> Question:
        """Draws differ by seed. A server's own `n` is no use, for many ignore it."""
        printable = prompt.encode(errors="replace").decode()
        return Question(
            printable, float(self.temperature), self.max_tokens, (self.seed * 1000 + draw) % 2**31
        )


class Backend(Protocol):
    name: str  # the model's
    identity: str  # all, apart from the question, on which a reply depends
    is_remote: bool

    def answer(self, question: Question) -> Reply:
        """One attempt. Safe to call from several threads."""
