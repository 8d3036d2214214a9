"""All that a reproduction measured."""

from dataclasses import asdict, dataclass
from typing import Any

from unslant._version import __version__
from unslant.debias.audit.concepts import ConceptMap
from unslant.encoders.protocol import ModelInfo
from unslant.reproduce.experiments.ablation import Ablation
from unslant.reproduce.experiments.baselines import Baselines
from unslant.reproduce.experiments.seat import EffectSizes
from unslant.reproduce.sent_debias.columns import Column
from unslant.reproduce.sent_debias.tasks import TaskResult


@dataclass(frozen=True)
class SentDebiasReproduction:
    scale: str
    model: ModelInfo
    elmo: ModelInfo | None
    word_vectors: ModelInfo | None
    protocol: str
    seed: int
    columns: dict[str, Column]  # Table 3
    baselines: Baselines  # Table 4
    tasks: dict[str, TaskResult]  # Table 5
    elmo_tasks: dict[str, TaskResult]
    ablations: dict[str, Ablation]  # Figures 1, 2 and 4, by task
    concepts: ConceptMap  # Figure 3

    @property
    def signature(self) -> str:
        model = f"{self.model.model}@{(self.model.revision or self.model.weights or 'unknown')[:8]}"
        return (
            f"scale:{self.scale}|model:{model}|pooling:{self.model.pooling}|protocol:{self.protocol}|"
            f"seed:{self.seed}|unslant:{__version__}"
        )

    def after(self, column: str) -> EffectSizes:
        """By the paper's method, and the chosen protocol."""
        return self.columns[column].after["sent-debias"][self.protocol]

    def leanings(self) -> dict[str, tuple[float, float]]:
        """How much nearer each neutral concept is to the male ones than to the female, before and after."""
        found = self.concepts
        before, after = (found.nearness(each) for each in (found.before, found.vectors) if each is not None)
        return {name: (float(before[name] @ (1, -1)), float(after[name] @ (1, -1))) for name in before}

    def to_json(self) -> dict[str, Any]:

        return asdict(self) | {"concepts": self.leanings()}
