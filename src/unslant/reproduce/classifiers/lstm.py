"""The paper's classifier for ELMo: every time step debiased, an LSTM, then a linear layer."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from unslant.core.errors import UnslantError
from unslant.core.progress import Progress
from unslant.core.savefile import Arrays
from unslant.core.vectors import Floats
from unslant.debias.eraser import Eraser
from unslant.encoders.protocol import Encoder, Text, TokenEncoder
from unslant.encoders.runtime import chosen_device
from unslant.reproduce.classifiers.examples import parts_of
from unslant.reproduce.classifiers.loop import Lesson, train
from unslant.reproduce.classifiers.settings import Training

HIDDEN = 512
_KEPT_FLOATS = 750_000_000  # 3 GB, which holds SST-2 in ELMo's vectors
_STEP = 256


class TimeSteps:
    """An encoder's token vectors. Each epoch asks for them again, so as many as fit are kept."""

    def __init__(self, encoder: Encoder) -> None:
        if not isinstance(encoder, TokenEncoder):
            raise UnslantError(f"{encoder.info.model} gives no vector for each token. Use --mode frozen.")
        self.encoder, self._room = encoder, _KEPT_FLOATS
        self._kept: dict[str, Floats] = {}

    def of(self, sentences: Sequence[str]) -> list[Floats]:
        new = [sentence for sentence in dict.fromkeys(sentences) if sentence not in self._kept]
        found = dict(zip(new, self.encoder.encode_tokens(new) if new else [], strict=True))
        for sentence, steps in found.items():
            if not len(steps):  # no word is known, and an LSTM needs a step
                found[sentence] = np.zeros((1, self.encoder.info.width), dtype=np.float32)
            if self._room > 0:
                self._kept[sentence], self._room = found[sentence], self._room - steps.size
        return [found[sentence] if sentence in found else self._kept[sentence] for sentence in sentences]

    def lengths(self, texts: Sequence[Text], progress: Progress) -> list[int]:
        sentences = sorted({sentence for text in texts for sentence in parts_of(text)}, key=len)
        lengths: dict[str, int] = {}
        for start in range(0, len(sentences), _STEP):
            progress("Encoding the training rows", start, len(sentences))
            batch = sentences[start : start + _STEP]
            lengths.update(zip(batch, map(len, self.of(batch)), strict=True))
        return [sum(lengths[sentence] for sentence in parts_of(text)) for text in texts]


class _Layers(torch.nn.Module):
    def __init__(self, width: int, features: int, classes: int) -> None:
        super().__init__()
        self.lstm = torch.nn.LSTM(width, HIDDEN)
        self.output = torch.nn.Linear(features, classes)


class _Network(torch.nn.Module):
    def __init__(self, layers: _Layers, steps: TimeSteps, eraser: Eraser | None, limit: int | None) -> None:
        super().__init__()
        self.layers, self.steps, self.eraser, self.limit = layers, steps, eraser, limit

    def forward(self, texts: Sequence[Text]) -> torch.Tensor:
        first, *second = map(self._last_states, zip(*map(parts_of, texts), strict=True))
        if second:  # as in `pair_features`
            first = torch.cat([first, second[0], (first - second[0]).abs(), first * second[0]], dim=1)
        logits: torch.Tensor = self.layers.output(first)
        return logits

    def _last_states(self, sentences: Sequence[str]) -> torch.Tensor:
        sequences = [steps[: self.limit] for steps in self.steps.of(sentences)]
        if self.eraser:
            sequences = [self.eraser.apply(steps, normalize=False) for steps in sequences]
        tensors = list(map(self.layers.output.weight.new_tensor, sequences))
        _, (states, _) = self.layers.lstm(torch.nn.utils.rnn.pack_sequence(tensors, enforce_sorted=False))
        last: torch.Tensor = states[0]
        return last


@dataclass(frozen=True, eq=False)
class LstmHead:
    layers: _Layers

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "LstmHead":
        classes, features = arrays["output.weight"].shape
        layers = _Layers(arrays["lstm.weight_ih_l0"].shape[1], features, classes)
        layers.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        return cls(layers)

    def logits(self, encoder: Encoder, eraser: Eraser | None, texts: Sequence[Text]) -> Floats:
        with torch.no_grad():
            return np.asarray(_Network(self.layers, TimeSteps(encoder), eraser, None)(texts).cpu())

    def arrays(self) -> Arrays:
        return {name: tensor.cpu().numpy() for name, tensor in self.layers.state_dict().items()}


def train_lstm(
    steps: TimeSteps,
    eraser: Eraser | None,
    texts: Sequence[Text],
    targets: Sequence[int],
    training: Training,
    *,
    device: str | None = None,
    checkpoint: Path | None = None,
    progress: Progress,
) -> LstmHead:
    info = steps.encoder.info
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(training.seed)
        layers = _Layers(info.width, HIDDEN if isinstance(texts[0], str) else 4 * HIDDEN, max(targets) + 1)
    layers.to(chosen_device(device))
    origin = (info.weights or info.model, eraser and eraser.readers.tolist())
    lesson = Lesson(texts, targets, steps.lengths(texts, progress), origin)
    train(_Network(layers, steps, eraser, training.max_tokens), lesson, training, checkpoint, progress)
    return LstmHead(layers)
