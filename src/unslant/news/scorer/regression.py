"""Hugging Face regression models as a scorer, such as the authors' BERTino model for each dimension."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from pathlib import PurePath
from typing import Any

import numpy as np
import transformers

from unslant.core.errors import UnslantError
from unslant.core.progress import Progress
from unslant.core.vectors import Floats
from unslant.encoders.graphs.backends import TORCH
from unslant.encoders.graphs.store import Graph, open_graph
from unslant.encoders.locate import ModelFolder, locate
from unslant.news.scorer.dimensions import DIMENSIONS, dimension_in
from unslant.news.scorer.network import Network, read_config
from unslant.news.scorer.remembering import RememberingScorer

_REMEDY = "Give a model that was fine-tuned to predict a perception score."


class RegressionScorer(RememberingScorer):
    """Made by `load_scorer`, from pairs of a dimension, if the user gave one, and a model's name."""

    def __init__(
        self, models: Sequence[tuple[str | None, str]], device: str | None, backend: str, progress: Progress
    ) -> None:
        super().__init__()
        self._networks: list[Network | Graph] = []
        sources: dict[str, ModelFolder] = {}
        for given, name in models:
            progress(f"Loading {name}")
            folder = locate(name)
            config = read_config(folder)
            self._networks.append(_open_on(backend, folder, config, device, progress))
            for dimension in _dimensions(name, config, given):
                if dimension in sources:
                    raise UnslantError(
                        f"{sources[dimension].name} and {name} both score {dimension}. Leave one out."
                    )
                sources[dimension] = folder
        self.dimensions = tuple(dimension for dimension in DIMENSIONS if dimension in sources)
        self._columns = [list(sources).index(dimension) for dimension in self.dimensions]
        self.signature = "|".join(
            f"{dimension}:{folder.name}@{(folder.revision or folder.weights_hash())[:8]}"
            for dimension, folder in sorted(sources.items())
        )

    def _predict(self, sentences: list[str], report: Callable[[int], None]) -> Floats:
        outputs: list[Floats] = []

        def report_share(done: int) -> None:
            report((len(outputs) * len(sentences) + done) // len(self._networks))

        for network in self._networks:
            outputs.append(np.stack(network.run(sentences, report_share)))
        return np.hstack(outputs)[:, self._columns]


def _open_on(
    backend: str, folder: ModelFolder, config: Any, device: str | None, progress: Progress
) -> Network | Graph:
    if backend == TORCH:
        return _open(folder, config, device)
    return open_graph(
        folder, ("logits",), lambda: _open(folder, config, "cpu").traceable(), backend, progress
    )


def _open(folder: ModelFolder, config: Any, device: str | None) -> Network:
    network = Network(
        folder, config, transformers.AutoModelForSequenceClassification, attrgetter("logits"), device
    )
    if network.untrained:
        raise UnslantError(
            f"{folder.name} has no trained regression head (it lacks {network.untrained[0]}). {_REMEDY} "
            "To build on a plain encoder, run `unslant train scorer --encoder`."
        )
    # transformers' own rule when a configuration does not say.
    if not (config.problem_type == "regression" if config.problem_type else config.num_labels == 1):
        raise UnslantError(f"{folder.name} is a classifier, so its outputs are not z-scores. {_REMEDY}")
    return network


def _dimensions(name: str, config: Any, given: str | None) -> list[str]:
    labels = [str(config.id2label[index]) for index in range(config.num_labels)]
    found = [dimension_in(label) for label in labels]
    if len(labels) == 1:
        if dimension := given or found[0] or dimension_in(PurePath(name).name):
            return [dimension]
        raise UnslantError(
            f"{name} does not say which dimension it scores. Give it as DIMENSION=NAME, "
            f"such as {DIMENSIONS[0]}={name}."
        )
    if given or not all(found):
        raise UnslantError(
            f"{name} has {len(labels)} outputs ({', '.join(labels[:3])}{', ...' * (len(labels) > 3)}). Name "
            "a dimension for each under id2label in its config.json, and give the model without DIMENSION=."
        )
    return [dimension for dimension in found if dimension]
