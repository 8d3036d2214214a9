"""The frozen map: apply, save, load. It needs NumPy alone."""

import hashlib
import sys
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike
from safetensors import SafetensorError
from safetensors.numpy import load_file

from unslant.core.atomic import StrPath
from unslant.core.errors import UnslantError, first_line, warn
from unslant.core.savefile import SaveFormat
from unslant.core.vectors import Floats
from unslant.encoders.protocol import Encoder, ModelInfo

if TYPE_CHECKING:
    from torch import Tensor

ERASER_FILE = "eraser.safetensors"
_FORMAT = SaveFormat("eraser", version=1, remedy="Copy it again, or make a new one with `unslant debias`.")
_ROUNDING = 1e-4  # in a product of float32 matrices

Record = TypeVar("Record", ModelInfo, "FitInfo")


@dataclass(frozen=True)
class FitInfo:
    """How an eraser was fitted."""

    method: str
    k: int
    lexicon: str
    lexicon_hash: str
    groups: tuple[str, ...]
    corpus: tuple[str, ...]  # file and folder names without their paths, since exports get shared
    mixed: str
    seed: int
    tuples: int
    all_templates: bool
    agreement: float  # the cosine between the subspaces of two halves of the tuples
    unslant: str


@dataclass(frozen=True, eq=False)
class Eraser:
    """Takes `x` to `x - (x @ readers.T) @ directions`, scaled to length 1 unless it `keeps_length`.

    Attributes:
        directions: The subspace that is removed, as k x width orthonormal rows.
        readers: How much of each direction a vector is taken to hold. Only LEACE's differ from `directions`.
        model: What it was fitted on.
        fit: How it was fitted.
        keeps_length: True for a model that ranks by the lengths of its vectors too.
        earlier_models: Of a model that was debiased in steps, the models along the way. Their vectors may
            be given too, since a step changes nothing the second time.
        earlier_erasers: The digests of those steps.
        tuned_weights: If it came with a tuned model, whose vectors need no eraser, the hash of its weights.
    """

    directions: Floats
    readers: Floats
    model: ModelInfo
    fit: FitInfo
    keeps_length: bool = False
    earlier_models: tuple[ModelInfo, ...] = ()
    earlier_erasers: tuple[str, ...] = ()
    tuned_weights: str | None = None

    def __post_init__(self) -> None:
        for name in ("directions", "readers"):
            array = np.array(getattr(self, name), dtype=np.float32)
            if array.shape != (self.fit.k, self.width) or not np.isfinite(array).all():
                raise UnslantError(f"an eraser's {name} must be {self.fit.k} x {self.width} finite numbers")
            array.setflags(write=False)
            object.__setattr__(self, name, array)

    @property
    def width(self) -> int:
        return self.model.width

    @property
    def matrix(self) -> Floats:
        """The map before scaling, as the weight of a linear layer: `x @ matrix.T`."""
        return (np.eye(self.width) - self.directions.T.astype(np.float64) @ self.readers).astype(np.float32)

    @overload
    def apply(self, vectors: "Tensor", *, normalize: bool | None = None) -> "Tensor": ...
    @overload
    def apply(self, vectors: ArrayLike, *, normalize: bool | None = None) -> Floats: ...
    def apply(self, vectors: Any, *, normalize: bool | None = None) -> Any:
        """Erase along the last axis. The result keeps the input's kind, precision, device and gradient.

        Args:
            vectors: An array or a torch tensor, of any shape that ends in the model's width.
            normalize: Whether to scale the result to length 1; by default, unless the eraser `keeps_length`.
        """
        normalize = not self.keeps_length if normalize is None else normalize
        torch = sys.modules.get("torch")  # whoever holds a tensor has imported it
        if torch is not None and isinstance(vectors, torch.Tensor):
            return self._apply_to_tensor(vectors, normalize)
        try:
            array = np.asarray(vectors)
            precision = (
                np.promote_types(array.dtype, np.float32) if array.dtype.kind in "fiub" else np.float64
            )
            exact = array.astype(precision, casting="same_kind", copy=False)
        except (TypeError, ValueError) as error:
            raise UnslantError(
                "an eraser takes numbers, in rows of equal length. Encode text first."
            ) from error
        self._check_vectors(array.shape, finite=True)
        erased = np.empty(array.shape, precision)
        self.erase_into(exact.reshape(-1, self.width), erased.reshape(-1, self.width), normalize)
        return erased.astype(array.dtype, copy=False) if array.dtype.kind == "f" else erased

    __call__ = apply

    def after(self, earlier: "Eraser") -> "Eraser":
        """Join two steps into one eraser. This one was fitted on the model that `earlier` had debiased."""
        directions, readers = _composed(earlier.matrix, self.matrix)
        first, last = earlier.fit, self.fit
        fit = replace(
            last,
            k=len(directions),
            lexicon=f"{first.lexicon}+{last.lexicon}",
            lexicon_hash=f"{first.lexicon_hash}+{last.lexicon_hash}",
            groups=first.groups + last.groups,
            corpus=tuple(dict.fromkeys(first.corpus + last.corpus)),
            tuples=first.tuples + last.tuples,
            agreement=min(first.agreement, last.agreement),
        )
        between = (*earlier.earlier_models, self.model), (*earlier.earlier_erasers, earlier.digest())
        return Eraser(directions, readers, earlier.model, fit, self.keeps_length, *between)

    def check_model(self, encoder: Encoder | ModelInfo) -> None:
        """Refuse a model of another width, and warn of any other difference from the one fitted on.

        Args:
            encoder: The encoder whose vectors are to be erased, or its `info`.
        """
        model = encoder if isinstance(encoder, ModelInfo) else encoder.info
        own = self._recorded(model) or self.model
        if model.width != own.width:
            raise UnslantError(
                f"the eraser was fitted on {own.model}, whose vectors have {own.width} numbers, but those of "
                f"{model.model} have {model.width}. Fit one for this model with `unslant debias`."
            )
        if self.came_with(model):
            warn(f"the eraser is for {own.model}. {model.model} was tuned from that, and needs none.")
        elif not self.was_fitted_on(model):
            other = "another version of it" if model.model == own.model else model.model
            warn(
                f"the eraser was fitted on {own.model}, and is used with {other}. "
                "It may remove nothing useful: fit one for this model."
            )
        elif model.pooling != own.pooling:
            warn(
                f"the eraser was fitted with pooling {own.pooling!r}, and is used with {model.pooling!r}. "
                "It may remove nothing useful."
            )

    def pooling_for(self, model: ModelInfo) -> str | None:
        """The pooling with which to load `model` again, if the eraser was fitted on it with another."""
        own = self._recorded(model)
        return own.pooling if own and own.pooling != model.pooling else None

    def digest(self) -> str:
        return hashlib.sha256(self.directions.tobytes() + self.readers.tobytes()).hexdigest()[:16]

    def was_fitted_on(self, model: ModelInfo) -> bool:
        """Whether it is for the vectors of `model`, whatever the pooling."""
        return self._recorded(model) is not None

    def came_with(self, model: ModelInfo) -> bool:
        """Whether `model` is the tuned one that it was delivered with."""
        return self.tuned_weights is not None and self.tuned_weights == model.weights

    def fitted_on(self) -> dict[str, Any]:
        return asdict(self.model) | asdict(self.fit)

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write the eraser, with the record of its fit, as safetensors.

        Args:
            path: The file.
            force: Replace it if it exists.
        """
        arrays = {"directions": self.directions, "readers": self.readers}
        further = {
            "keeps_length": self.keeps_length,
            "earlier_models": list(map(asdict, self.earlier_models)),
            "earlier_erasers": self.earlier_erasers,
            "tuned_weights": self.tuned_weights,
        }
        record = self.fitted_on() | {key: value for key, value in further.items() if value}
        _FORMAT.write(path, arrays, record, force=force)

    @classmethod
    def load(cls, path: StrPath) -> "Eraser":
        """Read an eraser.

        Args:
            path: Its file, or a folder that `unslant debias` wrote.
        """
        file = Path(path).expanduser()
        file = file / ERASER_FILE if file.is_dir() else file
        arrays, record = _FORMAT.read(file)
        try:
            eraser = cls(
                arrays["directions"],
                arrays["readers"],
                _part(ModelInfo, record),
                _part(FitInfo, record),
                bool(record.get("keeps_length")),
                tuple(_part(ModelInfo, model) for model in record.get("earlier_models", ())),
                tuple(record.get("earlier_erasers", ())),
                record.get("tuned_weights"),
            )
        except KeyError as error:
            raise _FORMAT.damaged(file, f"{error} is missing") from error
        except (TypeError, ValueError) as error:
            raise _FORMAT.damaged(file, first_line(error)) from error
        return _with_omitted_steps(eraser, file.parent)

    def _recorded(self, model: ModelInfo) -> ModelInfo | None:
        def is_same(own: ModelInfo) -> bool:
            if model.weights and own.weights:
                return model.weights == own.weights
            return (model.model, model.revision) == (own.model, own.revision)

        return next(filter(is_same, (self.model, *self.earlier_models)), None)

    def erase_into(self, rows: Floats, out: Floats, normalize: bool) -> None:
        """Write the erased `rows` to `out`, which may be `rows` itself. Both are float32, or float64.

        With `normalize` they are scaled to length 1. It takes few passes over the memory, since a file of
        millions of rows goes through here.
        """
        with np.errstate(invalid="ignore", over="ignore"):
            np.subtract(rows, rows @ self._factors[0] @ self._factors[1], out=out)
            lengths = np.sqrt(out[:, None, :] @ out[:, :, None])[:, 0]
        if not np.isfinite(lengths).all():
            self._check_vectors(rows.shape, finite=bool(np.isfinite(out).all()))
            lengths = np.linalg.norm(out.astype(np.float64), axis=1, keepdims=True)  # the squares overflowed
        if normalize:
            out *= 1 / np.where(lengths > 0, lengths, 1)

    @cached_property
    def _factors(self) -> tuple[Floats, Floats]:
        """A direction of zeros joins a lone one, since NumPy gives no outer product to BLAS."""
        padding = ((0, int(self.fit.k == 1)), (0, 0))
        return np.pad(self.readers, padding).T.copy(), np.pad(self.directions, padding)

    def _apply_to_tensor(self, vectors: "Tensor", normalize: bool) -> "Tensor":
        import torch

        self._check_vectors(tuple(vectors.shape), bool(vectors.isfinite().all()))
        return erase_tensor(vectors, torch.tensor(self.readers), torch.tensor(self.directions), normalize)

    def _check_vectors(self, shape: tuple[int, ...], finite: bool) -> None:
        if shape[-1:] != (self.width,):
            raise UnslantError(
                f"this eraser takes vectors of width {self.width}, from {self.model.model}, "
                f"but got an array of shape {shape}. Use the model that it was fitted on."
            )
        if not finite:
            raise UnslantError(
                "the vectors hold NaN or infinite values. Encode those texts again, or drop them."
            )


def as_eraser(eraser: StrPath | Eraser) -> Eraser:
    return eraser if isinstance(eraser, Eraser) else Eraser.load(eraser)


def erase_tensor(vectors: "Tensor", readers: "Tensor", directions: "Tensor", normalize: bool) -> "Tensor":
    import torch

    exact = vectors.to(torch.promote_types(vectors.dtype, torch.float32))
    erased = exact - (exact @ readers.to(exact).T) @ directions.to(exact)
    if normalize:
        erased = torch.nn.functional.normalize(erased, dim=-1)
    return erased.to(vectors.dtype) if vectors.is_floating_point() else erased


def is_projection(weight: Floats) -> bool:
    """Whether a linear layer is an eraser's. That of a model with `truncate_dim` also cuts the vector."""
    square, rest = np.hsplit(weight, [len(weight)])
    return (
        square.shape[1] == len(weight) and not rest.any() and np.allclose(square @ square, square, atol=1e-4)
    )


def _composed(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """The directions and readers of one eraser's matrix after another's."""
    removed = np.eye(len(first)) - second.astype(np.float64) @ first
    left, sizes, right = np.linalg.svd(removed)
    kept = sizes > _ROUNDING
    return left.T[kept], sizes[kept, None] * right[kept]


def _with_omitted_steps(eraser: Eraser, folder: Path) -> Eraser:
    """Version 0.1 gave each step a Dense layer, and saved only the last step as the folder's eraser."""
    files = sorted(folder.glob("[0-9]_Dense/model.safetensors"), reverse=True)
    try:
        layers = [load_file(file)["linear.weight"] for file in files] if len(files) > 1 else []
    except (SafetensorError, OSError, KeyError, TypeError):  # then they are not ours
        return eraser
    if not (layers and np.array_equal(layers[0], eraser.matrix)):
        return eraser
    for weight in layers[1:]:
        if len(weight) != eraser.width or not is_projection(weight):
            break
        directions, readers = _composed(weight[:, : eraser.width], eraser.matrix)
        fit = replace(eraser.fit, k=len(directions), lexicon=f"earlier+{eraser.fit.lexicon}")
        eraser = replace(eraser, directions=directions, readers=readers, fit=fit)
    return eraser


def _part(shape: type[Record], record: dict[str, Any]) -> Record:
    values: list[Any] = [record[field.name] for field in fields(shape)]
    frozen: list[Any] = [tuple(value) if isinstance(value, list) else value for value in values]
    return shape(*frozen)
