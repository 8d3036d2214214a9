"""ELMo (Peters et al. 2018) as an `Encoder`: its forward pass, on the original options and HDF5 weights."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import h5py
import torch
from torch import Tensor
from torch.nn import functional

from unslant.core.errors import UnslantError, first_line
from unslant.core.files.structured import read_document
from unslant.core.vectors import Floats
from unslant.encoders.locate import ElmoFiles, hash_of_files
from unslant.encoders.protocol import ModelInfo, check_is_list
from unslant.encoders.runtime import batches_by_budget, chosen_device, token_budget
from unslant.encoders.window import WindowedEncoder, count_cuts
from unslant.encoders.word_vectors import mean_over_time, split_words

MAX_WORDS = 512  # later ones are dropped, as a transformer drops them
SENTENCE_START, SENTENCE_END = "<S>", "</S>"
_MARKS = {SENTENCE_START: 256, SENTENCE_END: 257}
_WORD_START, _WORD_END, _PADDING = 258, 259, 260
_ACTIVATIONS = {"relu": torch.relu, "tanh": torch.tanh}
_WORDS_AT_ONCE = 256  # the widest filter gives 1,024 x 44 numbers for each


class ElmoEncoder(WindowedEncoder):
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

    def encode_tokens(self, texts: Sequence[str]) -> list[Floats]:
        check_is_list(texts)
        count_cuts(self.info.model, self.window, texts)
        found = dict(self._tokens(texts))
        return [found[text] for text in texts]

    def _vectors(self, texts: list[str]) -> dict[str, Floats]:
        return {text: mean_over_time(tokens) for text, tokens in self._tokens(texts)}

    def _tokens(self, texts: Sequence[str]) -> Iterator[tuple[str, Floats]]:
        sentences = [split_words(text)[:MAX_WORDS] for text in texts]
        lengths = [len(words) + 2 for words in sentences]
        # Each step reads all of the weights, so a batch needs many rows.
        for batch in batches_by_budget(lengths, 4 * token_budget(self.network.device)):
            for at, layers in zip(batch, self.network.layers([sentences[at] for at in batch]), strict=True):
                yield texts[at], layers.sum(dim=0).cpu().numpy()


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


class ElmoNetwork:
    """The forward pass, on weights as TensorFlow saved them, which go by their paths in the HDF5 file."""

    def __init__(self, options: Mapping[str, Any], weights: Mapping[str, Tensor]) -> None:
        self._cnn, self._lstm, self._weights = options["char_cnn"], options["lstm"], weights
        self.device = weights["char_embed"].device

    def words(self, words: Sequence[str]) -> Tensor:
        """Encode words without context: character convolutions, highways, a projection."""
        ids = torch.tensor([self._character_ids(word) for word in words], device=self.device)
        return torch.cat([self._from_characters(part) for part in torch.split(ids, _WORDS_AT_ONCE)])

    def layers(self, sentences: Sequence[Sequence[str]]) -> list[Tensor]:
        """For each sentence, layers x words x width. The first layer holds `words` twice over.

        Every sentence starts from a state of zeros, where AllenNLP carries on from the one before.
        """
        marked = [[SENTENCE_START, *words, SENTENCE_END] for words in sentences]
        rows = {word: at for at, word in enumerate(dict.fromkeys(w for words in marked for w in words))}
        table = self.words(list(rows))
        inputs = [table[[rows[word] for word in words]] for words in marked]
        forward = self._direction(0, inputs)
        backward = self._direction(1, [steps.flip(0) for steps in inputs])
        return [
            torch.cat([ahead, behind.flip(1)], dim=-1)[:, 1:-1]
            for ahead, behind in zip(forward, backward, strict=True)
        ]

    def _character_ids(self, word: str) -> list[int]:
        length = self._cnn["max_characters_per_token"]
        inner = [_MARKS[word]] if word in _MARKS else list(word.encode(errors="ignore")[: length - 2])
        return [_WORD_START, *inner, _WORD_END, *[_PADDING] * (length - 2 - len(inner))]

    def _from_characters(self, ids: Tensor) -> Tensor:
        weights, activation = self._weights, _ACTIVATIONS[self._cnn["activation"]]
        characters = weights["char_embed"][ids].transpose(1, 2)
        found = [
            functional.conv1d(
                characters, weights[f"CNN/W_cnn_{at}"][0].permute(2, 1, 0), weights[f"CNN/b_cnn_{at}"]
            ).amax(dim=-1)
            for at in range(len(self._cnn["filters"]))
        ]
        vectors = activation(torch.cat(found, dim=-1))
        for at in range(self._cnn["n_highway"]):
            gate = self._affine(vectors, f"CNN_high_{at}", "carry").sigmoid()
            vectors = (
                gate * self._affine(vectors, f"CNN_high_{at}", "transform").relu() + (1 - gate) * vectors
            )
        return self._affine(vectors, "CNN_proj", "proj") if "CNN_proj/W_proj" in weights else vectors

    def _affine(self, vectors: Tensor, group: str, name: str) -> Tensor:
        return vectors @ self._weights[f"{group}/W_{name}"] + self._weights[f"{group}/b_{name}"]

    def _direction(self, direction: int, inputs: list[Tensor]) -> list[Tensor]:
        """Padding comes last in both directions, so it reaches no real step."""
        layers = [torch.nn.utils.rnn.pad_sequence(inputs, batch_first=True)]
        for at in range(self._lstm["n_layers"]):
            outputs = self._recur(f"RNN_{direction}/RNN/MultiRNNCell/Cell{at}/LSTMCell", layers[-1])
            layers.append(outputs + layers[-1] if at and self._lstm["use_skip_connections"] else outputs)
        stacked = torch.stack(layers, dim=1)
        return [stacked[row, :, : len(steps)] for row, steps in enumerate(inputs)]

    def _recur(self, cell: str, inputs: Tensor) -> Tensor:
        """torch's own LSTM does not clip."""
        kernel, bias, projection = (self._weights[f"{cell}/{name}"] for name in ("W_0", "B", "W_P_0"))
        count, _, width = inputs.shape
        memory, state = (inputs.new_zeros(count, size) for size in projection.shape)
        outputs = []
        for step in (inputs @ kernel[:width] + bias).unbind(dim=1):
            enter, candidate, forget, leave = (step + state @ kernel[width:]).chunk(4, dim=-1)
            memory = (forget + 1).sigmoid() * memory + enter.sigmoid() * candidate.tanh()
            memory = self._clipped(memory, "cell_clip")
            state = self._clipped((leave.sigmoid() * memory.tanh()) @ projection, "proj_clip")
            outputs.append(state)
        return torch.stack(outputs, dim=1)

    def _clipped(self, values: Tensor, option: str) -> Tensor:
        limit = self._lstm.get(option)
        return values.clamp(-limit, limit) if limit else values
