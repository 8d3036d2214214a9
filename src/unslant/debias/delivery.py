"""What `unslant debias` leaves in its folder, for each kind of encoder."""

from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard

from unslant.core.encoders.protocol import Encoder
from unslant.core.encoders.word_vectors import WordVectors
from unslant.core.errors import UnslantError
from unslant.core.progress import Progress
from unslant.debias.audit.result import Audit
from unslant.debias.eraser import ERASER_FILE, Eraser
from unslant.debias.hard_debias import HardDebiased
from unslant.debias.tuning.run import Tuned
from unslant.debias.word_export import erased_words, write_words

if TYPE_CHECKING:
    from unslant.core.encoders.transformer import TransformerEncoder


def check_deliverable(encoder: Encoder, *, is_tuned: bool, onnx: bool) -> None:
    if _is_transformer(encoder):
        from unslant.debias.export import check_exportable

        check_exportable(encoder, is_tuned=is_tuned)
    elif onnx:
        raise UnslantError(f"{encoder.info.model} is no transformer on this machine. Leave out --onnx.")


def deliver(
    base: Encoder,
    change: Eraser | Tuned | HardDebiased,
    audit: Audit | None,
    folder: Path,
    progress: Progress,
    *,
    onnx: bool = False,
) -> float | None:
    """Fill the empty `folder`. Returns how far the model, loaded again, is off; None if there is no model."""
    if isinstance(change, HardDebiased):
        return write_words(change.encoder, base.info.model, folder, progress)
    if _is_transformer(base):
        difference = _deliver_transformer(base, change, audit, folder)
        if onnx:
            from unslant.debias.onnx_export import write_onnx

            progress("Writing and checking the ONNX graph")
            write_onnx(base, folder)
        return difference
    if isinstance(change, Eraser):
        change.save(folder / ERASER_FILE)
        if isinstance(base, WordVectors):
            return write_words(erased_words(base, change), base.info.model, folder, progress)
    return None


def _deliver_transformer(
    base: "TransformerEncoder", change: Eraser | Tuned, audit: Audit | None, folder: Path
) -> float:
    from unslant.debias.export import verify_model, write_model, write_tuned_model
    from unslant.debias.model_card import render_card

    if isinstance(change, Tuned):
        write_tuned_model(change.encoder, change.fitted_on(), folder)
    else:
        write_model(base, change, folder)
    (folder / "README.md").write_text(render_card(base.folder, change, audit), encoding="utf-8")
    return verify_model(base, folder)


def _is_transformer(encoder: Encoder) -> TypeGuard["TransformerEncoder"]:
    """Without importing sentence-transformers, which word vectors and ELMo do not need."""
    return hasattr(encoder, "folder")
