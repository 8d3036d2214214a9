"""Trains a transformer together with a linear layer on its normalised vectors."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

import torch

from unslant.core.progress import Progress
from unslant.debias.eraser import Eraser
from unslant.encoders.protocol import Text
from unslant.encoders.transformer import TransformerEncoder, token_window, vectors_with_gradients
from unslant.encoders.window import count_cuts, reporting_cuts
from unslant.reproduce.classifiers.linear import LinearHead
from unslant.reproduce.classifiers.loop import Lesson, train
from unslant.reproduce.classifiers.settings import Training

_INITIAL_DEVIATION = 0.02  # BERT's
_DROPOUT = 0.1


class _Network(torch.nn.Module):
    def __init__(
        self, encoder: TransformerEncoder, classes: int, training: Training, eraser: Eraser | None
    ) -> None:
        super().__init__()
        self.model = deepcopy(encoder.model).requires_grad_()
        self.width, self.scale, self.eraser = encoder.info.width, training.logit_scale, eraser
        drawn = torch.randn(classes, self.width, generator=torch.Generator().manual_seed(training.seed))
        self.weight = torch.nn.Parameter((_INITIAL_DEVIATION * drawn).to(self.model.device))
        self.bias = torch.nn.Parameter(torch.zeros(classes, device=self.model.device))

    def forward(self, texts: Sequence[Text]) -> torch.Tensor:
        vectors = vectors_with_gradients(self.model, texts, self.width)
        vectors = torch.nn.functional.dropout(vectors, _DROPOUT, self.training)
        vectors = self.eraser.apply(vectors) if self.eraser else torch.nn.functional.normalize(vectors)
        return self.scale * vectors @ self.weight.T + self.bias


def fine_tune(
    encoder: TransformerEncoder,
    texts: Sequence[Text],
    targets: Sequence[int],
    training: Training,
    *,
    through: Eraser | None = None,
    checkpoint: Path | None = None,
    progress: Progress,
) -> tuple[TransformerEncoder, LinearHead]:
    """`encoder` stays as it is. With `through`, every vector is projected before the linear layer."""
    network = _Network(encoder, max(targets) + 1, training, through)
    own_limit = network.model.max_seq_length
    limit = min(filter(None, (own_limit, training.max_tokens)), default=None)
    network.model.max_seq_length = limit
    with reporting_cuts("the training rows"):
        count_cuts(encoder.info.model, token_window(network.model, None, encoder.prompt), texts)
    lengths = [min(count, limit or count) for count in encoder.token_counts(texts)]
    origin = (encoder.info.weights, encoder.info.pooling, through and through.readers.tolist())
    train(network, Lesson(texts, targets, lengths, origin), training, checkpoint, progress)
    network.model.max_seq_length = own_limit
    weight, bias = (tensor.detach().cpu().numpy() for tensor in (network.weight, network.bias))
    tuned = encoder.with_model(network.model, f"{encoder.info.model}, fine-tuned")
    return tuned, LinearHead(network.scale * weight, bias, reads_pairs_whole=True)
