"""What `unslant debias` leaves in its folder, for each kind of encoder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard

from unslant.core.errors import UnslantError
from unslant.core.progress import Progress
from unslant.debias.audit.result import Audit
from unslant.debias.eraser import ERASER_FILE, Eraser
from unslant.debias.hard_debias import HardDebiased
from unslant.debias.tuning.run import Tuned
from unslant.debias.word_export import erased_words, write_words
from unslant.encoders.protocol import Encoder
from unslant.encoders.word_vectors import WordVectors

if TYPE_CHECKING:
    from unslant.encoders.transformer import TransformerEncoder

Change = Eraser | Tuned | HardDebiased
# Takes the model that an eraser was folded into, if it was, since its vectors are not quite the eraser's.
Auditing = Callable[[Encoder | None], Audit | None]


@dataclass(frozen=True)
class Delivery:
    audit: Audit | None
    eraser: Eraser | None = None  # as saved
    difference: float | None = None  # how far the model, loaded again, is off; None if there is no model
    cosine: float | None = None  # of a folded model's vectors to the eraser's, at least
    has_erasing_layer: bool = False


def check_deliverable(encoder: Encoder, *, is_pooling_chosen: bool, onnx: bool) -> None:
    if _is_transformer(encoder):
        from unslant.debias.export import check_exportable

        check_exportable(encoder, is_pooling_chosen=is_pooling_chosen)
    elif onnx:
        raise UnslantError(f"{encoder.info.model} is no transformer on this machine. Leave out --onnx.")


def deliver(
    base: Encoder,
    change: Change,
    sample: Sequence[str],
    auditing: Auditing,
    folder: Path,
    progress: Progress,
    *,
    onnx: bool = False,
) -> Delivery:
    """Fill the empty `folder`, and audit what is in it. `sample` is text that an eraser was fitted on."""
    progress("Writing and checking the model")
    if isinstance(change, HardDebiased):
        difference = write_words(change.encoder, base.info.model, folder, progress)
        return Delivery(auditing(None), difference=difference)
    if _is_transformer(base):
        return _deliver_transformer(base, change, sample, auditing, folder, progress, onnx)
    assert isinstance(change, Eraser)  # only a transformer is tuned
    change.save(folder / ERASER_FILE)
    if not isinstance(base, WordVectors):
        return Delivery(auditing(None), change)
    difference = write_words(erased_words(base, change), base.info.model, folder, progress)
    return Delivery(auditing(None), change, difference)


def _deliver_transformer(
    base: "TransformerEncoder",
    change: Eraser | Tuned,
    sample: Sequence[str],
    auditing: Auditing,
    folder: Path,
    progress: Progress,
    onnx: bool,
) -> Delivery:
    from unslant.debias.export import Export, projected_model, verify_model, write_model
    from unslant.debias.model_card import render_card

    if isinstance(change, Tuned):
        export = Export(change.encoder, change.fitted_on(), has_new_weights=True)
    else:
        export = projected_model(base, change, sample)
    write_model(export, folder)
    loaded, difference = verify_model(base, folder)
    audit = auditing(None if export.cosine is None else loaded)
    (folder / "README.md").write_text(render_card(export, audit), encoding="utf-8")
    if onnx:
        from unslant.debias.onnx_export import write_onnx

        progress("Writing and checking the ONNX graph")
        write_onnx(loaded, folder)
    return Delivery(audit, export.eraser, difference, export.cosine, export.has_erasing_layer)


def _is_transformer(encoder: Encoder) -> TypeGuard["TransformerEncoder"]:
    """Without importing sentence-transformers, which word vectors and ELMo do not need."""
    return hasattr(encoder, "folder")
