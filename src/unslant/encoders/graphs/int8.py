"""A float32 graph -> one whose linear layers multiply 8-bit integers.

ONNX Runtime's own quantiser has one scale for a whole batch. A vector then depends on its neighbours, and a
few huge channels leave the others almost no levels. Here each token has its own scale, and part of each
channel's size moves into the weights first, as in SmoothQuant (Xiao et al. 2023).
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from unslant.core.vectors import Floats
from unslant.encoders.batching import padded
from unslant.encoders.graphs.session import INPUTS, open_session

_LEVELS = 127
_MOVED = 0.8  # how much of a channel's size goes from the input to the weights
_RUNTIME_OPS = "com.microsoft"


def quantize(file: Path, ids: list[list[int]], padding: int) -> bytes:
    """`ids` are texts to calibrate on. The result still reads its other weights from beside `file`."""
    model = onnx.load(file, load_external_data=False)
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    readers: dict[str, list[onnx.NodeProto]] = {}
    for node in model.graph.node:
        if node.op_type == "MatMul" and node.input[1] in stored and len(stored[node.input[1]].dims) == 2:
            readers.setdefault(node.input[0], []).append(node)
    sizes = _channel_sizes(model, list(readers), file.parent, padded(ids, padding))

    def weight_of(node: onnx.NodeProto) -> Floats:
        return numpy_helper.to_array(stored[node.input[1]], str(file.parent))

    writer = _Writer()
    for node in model.graph.node:
        sharing = readers.get(node.input[0], []) if node.input else []
        if node not in sharing or node.input[0] not in sizes:
            writer.nodes.append(node)
        elif node == sharing[0]:
            writer.linear_layers(sharing, list(map(weight_of, sharing)), sizes[node.input[0]])
    used = {name for node in writer.nodes for name in node.input}
    constants = [tensor for tensor in stored.values() if tensor.name in used] + writer.constants
    graph = helper.make_graph(
        writer.nodes, model.graph.name, model.graph.input, model.graph.output, constants
    )
    graph.value_info.extend(value for value in model.graph.value_info if value.name in used)
    opsets = [*model.opset_import, helper.make_opsetid(_RUNTIME_OPS, 1)]
    quantized = helper.make_model(graph, opset_imports=opsets, ir_version=model.ir_version)
    quantized.functions.extend(model.functions)
    return bytes(quantized.SerializeToString())


def _channel_sizes(
    model: onnx.ModelProto, names: list[str], folder: Path, batch: tuple[Any, Any]
) -> dict[str, Floats]:
    """Of the inputs that have a row per token. Layers after the pooling, an eraser too, stay exact."""
    if not names:
        return {}
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    probe.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    values = open_session(probe.SerializeToString(), folder).run(names, dict(zip(INPUTS, batch, strict=True)))
    sizes, is_token = {}, batch[1] > 0
    for name, value in zip(names, values, strict=True):
        if value.shape[:-1] == is_token.shape:
            tokens = np.abs(value[is_token])
            shares = tokens / np.maximum(tokens.max(axis=1, keepdims=True), 1e-12)
            sizes[name] = np.maximum(np.mean(shares**4, axis=0) ** 0.25, 0.01)
    return sizes


def _column_steps(weight: Floats) -> Floats:
    """The finest steps at which each two neighbours in a column also add up to at most 128.

    Processors without VNNI add two products with an input of up to 255 in 16 bits, and clip what passes that.
    ONNX Runtime's own remedy is a slower multiplication.
    """
    pairs = np.add.reduceat(weight, np.arange(0, len(weight), 2))
    steps: Floats = np.abs(np.vstack([weight, pairs])).max(axis=0).clip(1e-12) / _LEVELS
    return steps


class _Writer:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self._step, self._zero = self._constant(np.float32(1 / _LEVELS)), self._constant(np.uint8(128))
        self._last_axis, self._tiny = (
            self._constant(np.array([-1], np.int64)),
            self._constant(np.float32(1e-12)),
        )

    def linear_layers(self, layers: list[onnx.NodeProto], weights: list[Floats], sizes: Floats) -> None:
        """Layers of one input, such as query, key and value, which is then rounded once."""
        largest = np.maximum(np.abs(np.hstack(weights)).max(axis=1), 1e-3)
        moved = (sizes**_MOVED / largest ** (1 - _MOVED)).astype(np.float32)
        smooth = self._node("Mul", layers[0].input[0], self._constant(1 / moved))
        peak = self._node(
            "Max", self._node("ReduceMax", self._node("Abs", smooth), self._last_axis), self._tiny
        )
        rounded = self._node("QuantizeLinear", self._node("Div", smooth, peak), self._step, self._zero)
        for layer, weight in zip(layers, weights, strict=True):
            scaled = weight * moved[:, None]
            steps = _column_steps(scaled)
            integers = self._constant(np.round(scaled / steps).astype(np.int8))
            inputs = (rounded, integers, self._step, self._constant(steps), self._zero)
            product = self._node("MatMulIntegerToFloat", *inputs, domain=_RUNTIME_OPS)
            self.nodes.append(helper.make_node("Mul", [product, peak], layer.output))

    def _node(self, operation: str, *inputs: str, domain: str | None = None) -> str:
        name = f"int8_value_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operation, inputs, [name], domain=domain))
        return name

    def _constant(self, value: Any) -> str:
        name = f"int8_constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
