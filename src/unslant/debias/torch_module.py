"""An eraser as a layer of a torch model. Users' pickles name this module."""

import torch

from unslant.core.atomic import StrPath
from unslant.debias.eraser import Eraser, as_eraser, erase_tensor


class EraserModule(torch.nn.Module):
    """Erases along the last axis. Its matrices are buffers: saved and moved, but never trained.

    Args:
        eraser: An eraser, its file, or a folder from `debias_model`.
        normalize: Whether to scale the results to length 1; by default, unless the eraser `keeps_length`.
    """

    readers: torch.Tensor
    directions: torch.Tensor

    def __init__(self, eraser: StrPath | Eraser, *, normalize: bool | None = None) -> None:
        super().__init__()
        eraser = as_eraser(eraser)
        self.normalize = not eraser.keeps_length if normalize is None else normalize
        self.register_buffer("readers", torch.tensor(eraser.readers))
        self.register_buffer("directions", torch.tensor(eraser.directions))

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        """Erase `vectors` along their last axis."""
        return erase_tensor(vectors, self.readers, self.directions, self.normalize)

    def extra_repr(self) -> str:
        return f"k={len(self.readers)}, width={self.readers.shape[1]}, normalize={self.normalize}"
