"""A trained classifier: predict, save, load."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Protocol, cast

from scipy.special import softmax

from unslant._version import __version__
from unslant.core.atomic import StrPath, staged
from unslant.core.errors import UnslantError, first_line
from unslant.core.progress import Progress, silent
from unslant.core.savefile import Arrays, SaveFormat
from unslant.core.vectors import Floats
from unslant.debias.eraser import ERASER_FILE, Eraser
from unslant.encoders.cache import CachedEncoder
from unslant.encoders.load import load_encoder
from unslant.encoders.locate import locate
from unslant.encoders.protocol import Encoder, Text
from unslant.encoders.window import reporting_cuts
from unslant.reproduce.classifiers.heads import FINE_TUNE, LSTM, LinearHead, Training

CLASSIFIER_FILE, ENCODER_FOLDER = "classifier.safetensors", "encoder"
_FORMAT = SaveFormat(
    "classifier", version=1, remedy="Copy it again, or make a new one with `unslant train classifier`."
)
_STEP = 256


class Head(Protocol):
    def logits(self, encoder: Encoder, eraser: Eraser | None, texts: Sequence[Text]) -> Floats: ...

    def arrays(self) -> Arrays: ...


@dataclass(frozen=True, eq=False)
class Classifier:
    """Text -> encoder -> eraser -> head -> label."""

    encoder: Encoder
    eraser: Eraser | None
    head: Head
    labels: tuple[str, ...]
    takes_pairs: bool
    training: Training

    @reporting_cuts()
    def probabilities(self, texts: Sequence[Text], progress: Progress = silent) -> Floats:
        """Give a row for each text, and a column for each of `labels`.

        Args:
            texts: Sentences; or pairs of them, if it was trained on pairs.
            progress: Is told how far the work is.
        """
        inputs, rows = self._checked(texts), []
        for start in range(0, len(inputs), _STEP):
            progress("Classifying", start, len(inputs))
            rows += list(self.head.logits(self.encoder, self.eraser, inputs[start : start + _STEP]))
        found: Floats = softmax(rows or [[0.0] * len(self.labels)], axis=1)[: len(rows)]
        return found

    def predict(self, texts: Sequence[Text], progress: Progress = silent) -> list[str]:
        """Give the likeliest label of each text. The parameters are those of `probabilities`."""
        return [self.labels[at] for at in self.probabilities(texts, progress).argmax(axis=1)]

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write the folder `path`. `force` replaces one that unslant wrote."""
        with staged(path, folder=True, force=force) as draft:
            self.write(draft)

    def write(self, folder: Path) -> None:
        """Fill the empty `folder`. An encoder that was not trained is named, and not copied."""
        info = self.encoder.info
        local = Path(info.model).expanduser()
        record = asdict(info) | {
            "model": str(local.absolute()) if local.exists() else info.model,
            "labels": self.labels,
            "takes_pairs": self.takes_pairs,
            "training": asdict(self.training),
            "is_debiased": self.eraser is not None,
            "unslant": __version__,
        }
        eraser = self.eraser
        if self.training.mode == FINE_TUNE:
            from unslant.debias.export import Export, with_erasing_layer, write_model

            # The encoder may be served alone, so it erases too. The head needs the eraser's exact
            # vectors, which only a layer gives; erasing them again changes nothing.
            tuned = cast("Any", CachedEncoder.of(self.encoder).encoder)
            exported = with_erasing_layer(tuned, eraser) if eraser else tuned
            (folder / ENCODER_FOLDER).mkdir()
            write_model(Export(exported, record, has_new_weights=True), folder / ENCODER_FOLDER)
            if eraser:  # so that an audit of that folder knows the eraser for its own
                weights = locate(str(folder / ENCODER_FOLDER)).weights_hash()
                eraser = replace(eraser, model=replace(info, weights=weights, pooling="model"))
        if eraser:
            eraser.save(folder / ERASER_FILE)
        _FORMAT.write(folder / CLASSIFIER_FILE, self.head.arrays(), record, force=False)

    def _checked(self, texts: Sequence[Text]) -> list[Text]:
        if isinstance(texts, str):
            raise UnslantError("a classifier takes a list of texts. Put a single text in a list.")
        inputs: list[Any] = [tuple(text) if isinstance(text, list) else text for text in texts]
        for text in inputs:
            is_pair = isinstance(text, tuple) and len(text) == 2 and all(isinstance(t, str) for t in text)
            if not (is_pair if self.takes_pairs else isinstance(text, str)):
                kind = "pairs of sentences" if self.takes_pairs else "single sentences"
                raise UnslantError(f"this classifier takes {kind}, not {repr(text)[:80]}. Give those.")
        return inputs


def load_classifier(
    path: StrPath, model: StrPath | Encoder | None = None, *, progress: Progress = silent, **loading: Any
) -> Classifier:
    """Read a classifier that `train_classifier` wrote.

    Args:
        path: Its folder.
        model: Its frozen encoder, if that has moved.
        progress: Is told what is loading.
        **loading: `device` and `trust_remote_code`, as in `load_encoder`.
    """
    folder = Path(path).expanduser()
    arrays, record = _FORMAT.read(folder / CLASSIFIER_FILE)
    try:
        training, labels = Training(**record["training"]), tuple(record["labels"])
        takes_pairs, is_tuned = record["takes_pairs"], training.mode == FINE_TUNE
        source, pooling = (
            (folder / ENCODER_FOLDER, "model") if is_tuned else (record["model"], record["pooling"])
        )
        if not is_tuned and record["revision"]:  # the Hub's branch may have moved on
            source = f"{source}@{record['revision']}"
        head: Head
        if training.mode == LSTM:
            from unslant.reproduce.classifiers.networks import LstmHead

            head = LstmHead.from_arrays(arrays)
        else:
            head = LinearHead(arrays["weight"], arrays["bias"], reads_pairs_whole=is_tuned)
        is_debiased, weights = record["is_debiased"], record["weights"]
    except (KeyError, TypeError, RuntimeError) as error:
        raise _FORMAT.damaged(folder / CLASSIFIER_FILE, first_line(error)) from error
    eraser = Eraser.load(folder) if is_debiased else None
    model = load_encoder(model or source, pooling, progress=progress, **loading)
    if model.info.width != record["width"] or (not is_tuned and model.info.weights != weights):
        raise UnslantError(
            f"{path} was trained on {record['model']}, but the weights of {model.info.model} are others. "
            "Name the first one with `model=`, or train the classifier again."
        )
    return Classifier(model, eraser, head, labels, takes_pairs, training)
