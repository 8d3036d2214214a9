"""Optional parts, and how to get one that is missing."""

from importlib.util import find_spec

from unslant.core.errors import UnslantError

MODULES = {
    "api": ("openai",),
    "elmo": ("h5py",),
    "llm": ("openai",),
    "onnx": ("onnx", "onnxruntime", "onnxscript"),
    "ray": ("ray", "pandas"),
    "seq2seq": ("accelerate", "sentencepiece"),
    "study": ("rouge_score", "sacrebleu"),
    "words": ("gensim",),
}


def require_extra(extra: str) -> None:
    """Call before long work, and before importing the extra's libraries."""
    if missing := [module for module in MODULES[extra] if find_spec(module) is None]:
        raise UnslantError(
            f"this needs {' and '.join(missing)}. In unslant's folder, run: pip install '.[{extra}]'"
        )
