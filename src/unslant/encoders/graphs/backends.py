"""What can run a transformer."""

from unslant.core.errors import UnslantError, unknown_choice
from unslant.core.extras import require_extra

TORCH, ONNX, INT8 = BACKENDS = ("torch", "onnx", "onnx-int8")


def check_backend(backend: str, device: str | None) -> None:
    if backend not in BACKENDS:
        raise unknown_choice("back end", backend, BACKENDS)
    if backend != TORCH:
        if device not in (None, "cpu"):
            raise UnslantError(f"--backend {backend} runs on the CPU. Leave out it or --device {device}.")
        require_extra("onnx")
