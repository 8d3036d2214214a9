"""What every engine is asked, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from unslant.core.progress import Progress, silent
from unslant.italian.tokens import Typography
from unslant.news.flags.rules import Finding
from unslant.news.scene import Scene


@dataclass(frozen=True)
class Request:
    scene: Scene  # the sentence, the card, and whom the text around it speaks of
    findings: tuple[Finding, ...]
    typography: Typography


class Rewriter(Protocol):
    name: str

    def rewrite(self, requests: Sequence[Request], progress: Progress = silent) -> list[list[str]]:
        """For each request, any number of wordings of its whole sentence."""
