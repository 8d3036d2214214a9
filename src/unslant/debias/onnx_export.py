"""An exported model -> one ONNX graph from token ids to its vectors, the projection included."""

from pathlib import Path

from unslant.core.encoders.onnx import traceable
from unslant.core.encoders.runtime import quiet_transformers
from unslant.core.encoders.transformer import TransformerEncoder, open_folder
from unslant.core.graphs.tracing import write_graph

# Not model.onnx: servers take that for the bare transformer, and would pool its output again.
ONNX_FILE = "sentence_embedding.onnx"


def write_onnx(base: TransformerEncoder, folder: Path) -> None:
    with quiet_transformers():
        model = open_folder(folder, "cpu", base.trust_remote_code)
    write_graph(traceable(model, base.info.model, base.info.width), folder / ONNX_FILE, weights_apart=False)
