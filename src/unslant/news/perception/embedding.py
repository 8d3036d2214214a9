"""Sentences -> a vector for each token, from a frozen encoder's middle layers."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
import transformers

from unslant.core.encoders.locate import ModelFolder
from unslant.core.errors import UnslantError
from unslant.core.vectors import Floats
from unslant.news.perception.features import pooled
from unslant.news.perception.network import Network, read_config

# Its vector is kept in a scorer's file, to tell whether an encoder is the one that the scorer was trained on.
_PROBE = "secondo la procura, l'ex marito l'avrebbe uccisa a valdirosa."


class Embedder:
    """Averages the layers `first` to `last`, by default the middle third. Those above are never loaded."""

    def __init__(self, folder: ModelFolder, layers: Sequence[int] | None, device: str | None) -> None:
        config = read_config(folder)
        depth = getattr(config, "num_hidden_layers", None)
        if not depth or config.is_encoder_decoder:
            raise UnslantError(f"{folder.name} is not a text encoder. Give a model such as BERT or XLM-R.")
        first, last = layers or (max(1, round(depth / 3)), max(1, round(depth * 2 / 3)))
        self.layers = (first, last)
        config.num_hidden_layers = min(last, depth)
        config.output_hidden_states = True
        self._network = Network(folder, config, transformers.AutoModel, device)
        if lacking := [name for name in self._network.untrained if "pooler" not in name]:
            raise UnslantError(
                f"{folder.name} lacks weights such as {lacking[0]}. Download or save it again."
            )

    def embed(self, sentences: Sequence[str], report: Callable[[int], None] = lambda _: None) -> list[Floats]:
        return self._network.run(sentences, self._words, report)

    def probe(self) -> Floats:
        return pooled(self.embed([_PROBE])[0])

    def _words(self, output: Any, lengths: list[int]) -> list[Floats]:
        # Half precision, since training holds every token of the corpus in memory.
        states = torch.stack(output.hidden_states[self.layers[0] :]).mean(dim=0).clamp(-6e4, 6e4).half()
        # The tokens that open and close a text hold huge values, which would hide the words' own.
        spans = (slice(1, length - 1) if length > 2 else slice(1) for length in lengths)
        return [row[span].copy() for row, span in zip(states.cpu().numpy(), spans, strict=True)]
