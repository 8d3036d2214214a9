"""ELMo, from its original options.json and HDF5 weights, as an `Encoder`."""

from collections.abc import Sequence
from functools import reduce
from pathlib import Path

import h5py
import numpy as np
import torch

from unslant.core.errors import UnslantError, first_line
from unslant.core.files.documents import read_document
from unslant.core.vectors import Floats
from unslant.encoders.batching import batches_by_budget
from unslant.encoders.elmo_network import ElmoNetwork
from unslant.encoders.locate import ElmoFiles, hash_of_files
from unslant.encoders.protocol import ModelInfo, check_is_list
from unslant.encoders.runtime import chosen_device, token_budget
from unslant.encoders.window import count_cuts
from unslant.encoders.words import mean_of_each, split_words

MAX_WORDS = 512  # later ones are dropped, as a transformer drops them
_TEXTS_AT_ONCE = 256


class ElmoEncoder:
    """The sum of the layers, and for a sentence its mean over time. Made by `load_encoder`."""

    def __init__(self, files: ElmoFiles, device: str | None) -> None:
        options, weights = read_document(files.options), _read_weights(files.weights, chosen_device(device))
        try:
            self.network = ElmoNetwork(options, weights)
            width = self.network.layers([["word"]])[0].shape[-1]
        except (KeyError, IndexError, TypeError, RuntimeError) as error:
            reason = f"{error} is missing" if isinstance(error, KeyError) else first_line(error)
            raise UnslantError(
                f"{files.options} and {files.weights.name} are not one ELMo model ({reason}). "
                "Download both again."
            ) from error
        self.info = ModelInfo(files.name, width, "mean", weights=hash_of_files([files.weights]))
        self.window = _WordWindow()

    def encode(self, texts: Sequence[str]) -> Floats:
        check_is_list(texts)
        vectors = np.empty((len(texts), self.info.width), dtype=np.float32)
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            part = slice(start, start + _TEXTS_AT_ONCE)
            vectors[part] = mean_of_each(self.encode_tokens(texts[part]), self.info.width)
        return vectors

    def encode_tokens(self, texts: Sequence[str]) -> list[Floats]:
        check_is_list(texts)
        count_cuts(self.info.model, self.window, texts)
        sentences, found = [split_words(text)[:MAX_WORDS] for text in texts], dict[int, Floats]()
        lengths = [len(words) + 2 for words in sentences]
        # Each step reads all of the weights, so a batch needs many rows.
        for batch in batches_by_budget(lengths, 4 * token_budget(self.network.device)):
            for at, layers in zip(batch, self.network.layers([sentences[at] for at in batch]), strict=True):
                found[at] = layers.sum(dim=0).cpu().numpy()
        return [found[at] for at in range(len(texts))]


class _WordWindow:
    size = f"{MAX_WORDS} words"

    def spans(self, texts: Sequence[str]) -> list[range]:
        return [range(self._end(text.replace("’", "'"))) for text in texts]

    def _end(self, text: str) -> int:
        if len(words := split_words(text)) <= MAX_WORDS:
            return len(text)
        return reduce(lambda at, word: text.index(word, at) + len(word), words[:MAX_WORDS], 0)


def _read_weights(file: Path, device: str) -> dict[str, torch.Tensor]:
    weights = {}

    def keep(path: str, item: h5py.HLObject) -> None:
        if isinstance(item, h5py.Dataset):
            weights[path] = torch.tensor(item[...], dtype=torch.float32, device=device)

    try:
        with h5py.File(file, "r") as stored:
            stored.visititems(keep)
    except (OSError, TypeError, KeyError, RuntimeError) as error:
        raise UnslantError(
            f"{file} is damaged or is not HDF5 weights ({first_line(error)}). Download it again."
        ) from error
    return weights
