"""An exported model -> one ONNX graph from token ids to its vectors, the projection included."""

from pathlib import Path

from unslant.encoders.onnx import traceable, write_graph
from unslant.encoders.transformer import TransformerEncoder

# Not model.onnx: servers take that for the bare transformer, and would pool its output again.
ONNX_FILE = "sentence_embedding.onnx"


def write_onnx(exported: TransformerEncoder, folder: Path) -> None:
    """Leaves the model on the CPU."""
    whole = traceable(exported.model.to("cpu"), exported.info.model, exported.info.width)
    write_graph(whole, folder / ONNX_FILE, weights_apart=False)
