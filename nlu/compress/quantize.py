"""Dynamic int8 quantization in which no prediction depends on the other texts in its batch.

ONNX Runtime's quantizer scales activations over a whole batch. Here each token has its own scale in a
MatMul, and each sequence in an LSTM.
"""

from collections.abc import Container
from typing import Any

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper

LEVELS = 127
MATMUL_LEVELS = 63  # With 8-bit weights, sums saturate on x86 processors that lack VNNI.
RUNTIME_DOMAIN = "com.microsoft"  # ONNX Runtime's contrib operators.


def quantize_graph(model: onnx.ModelProto) -> onnx.ModelProto:
    """Quantize the encoder of `model` in place. The small head and feature weights stay in float32."""
    graph = model.graph
    rewriter = _Rewriter(graph)
    for node in graph.node:
        rewriter.rewrite_node(node)
    live_names = {output.name for output in graph.output}
    nodes = []
    for node in reversed(rewriter.nodes):  # Dead-code elimination.
        if not live_names.isdisjoint(node.output):
            live_names.update(node.input)
            nodes.append(node)
    graph.ClearField("node")
    graph.node.extend(reversed(nodes))
    graph.ClearField("initializer")
    graph.initializer.extend(rewriter.build_initializers(live_names))
    model.opset_import.add(domain=RUNTIME_DOMAIN, version=1)
    return model


class _Rewriter:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self._constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
        self.nodes: list[NodeProto] = []
        self._aliases: dict[str, str] = {}
        self._outputs: set[str] = set()

    def build_initializers(self, names: Container[str]) -> list[TensorProto]:
        return [numpy_helper.from_array(a, name) for name, a in self._constants.items() if name in names]

    def rewrite_node(self, node: NodeProto) -> None:
        node.input[:] = [self._aliases.get(name, name) for name in node.input]
        if node.op_type == "Identity" and node.input[0] in self._constants:  # A weight that layers share.
            self._aliases[node.output[0]] = node.input[0]
        elif "heads" in node.name or "features" in node.name:
            self.nodes.append(node)
        elif node.op_type == "MatMul" and self._is_matrix(node.input[1]):
            self._quantize_matmul(*node.input, *node.output)
        elif node.op_type == "Gather" and self._is_matrix(node.input[0]):
            self._quantize_gather(*node.input, *node.output)
        elif node.op_type == "LSTM":
            self._quantize_lstm(node)
        else:
            self.nodes.append(node)

    def _is_matrix(self, name: str) -> bool:
        weight = self._constants.get(name)
        return weight is not None and weight.ndim == 2 and weight.dtype == np.float32

    def _quantize_matmul(self, states: str, weight: str, output: str) -> None:
        """states @ weight = peak * ((states / peak) @ weight), where `peak` is max |x| of each token."""
        scale = self._add_constant("step", np.float32(1 / LEVELS))
        zero_point = self._add_constant("zero", np.uint8(128))
        magnitudes = self._add_node("Abs", [states], f"{states}.sizes")
        peak = self._add_node("ReduceMax", [magnitudes, self._add_axis(-1)], f"{states}.peak")
        scaled = self._add_node("Div", [states, peak], f"{states}.scaled")
        quantized = self._add_node("QuantizeLinear", [scaled, scale, zero_point], f"{states}.uint8")
        values, weight_scales = self._quantize_weight(weight, self._constants[weight], MATMUL_LEVELS)
        inputs = [quantized, values, scale, weight_scales, zero_point]
        product = self._add_node("MatMulIntegerToFloat", inputs, f"{output}.unscaled", domain=RUNTIME_DOMAIN)
        self._add_node("Mul", [product, peak], output)

    def _quantize_gather(self, table: str, ids: str, output: str) -> None:
        values, scales = self._quantize_weight(table, self._constants[table].T, LEVELS)
        self._constants[values] = self._constants[values].T  # (vocabulary, size)
        self._constants[scales] = self._constants[scales][:, None]  # (vocabulary, 1)
        values, scales = (self._add_node("Gather", [n, ids], f"{output}.{n}") for n in (values, scales))
        values = self._add_node("Cast", [values], f"{output}.float", to=TensorProto.FLOAT)
        self._add_node("Mul", [values, scales], output)

    def _quantize_lstm(self, node: NodeProto) -> None:
        """The int8 kernel has one scale for its whole input, so a Scan feeds it one sequence at a time.

        Saturated extra units cannot pin that scale: rounding sometimes takes the kernel's tanh above 1.
        """
        states, *weights, bias = node.input[:4]
        values: list[str] = []
        parameters: list[str] = []  # The scales and zero points of each weight.
        for name in weights:
            quantized, scales = self._quantize_weight(name, self._constants[name].mT, MATMUL_LEVELS)
            zero_points = np.zeros_like(self._constants[scales], np.int8)
            values.append(quantized)
            parameters += scales, self._add_constant(f"{name}.zeros", zero_points)
        unused = [""] * 4  # Lengths, the two initial states and peepholes.
        inputs = ["row.batch", *values, bias, *unused, *parameters]
        lstm = helper.make_node("DynamicQuantizeLSTM", inputs, ["read.batch"], domain=RUNTIME_DOMAIN)
        lstm.attribute.extend(node.attribute)
        nodes = [
            helper.make_node("Unsqueeze", ["row", self._add_axis(1)], ["row.batch"]),
            lstm,
            helper.make_node("Squeeze", ["read.batch", self._add_axis(2)], ["read"]),
        ]
        row, result = (helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in ("row", "read"))
        initializers = self.build_initializers({name for inner in nodes for name in inner.input})
        body = helper.make_graph(nodes, "row", [row], [result], initializers)
        axes = {"scan_input_axes": [1], "scan_output_axes": [2]}  # The batch axes of an ONNX LSTM.
        self._add_node("Scan", [states], node.output[0], body=body, num_scan_inputs=1, **axes)

    def _quantize_weight(self, name: str, weight: np.ndarray, levels: int) -> tuple[str, str]:
        """Add `weight` (..., inputs, outputs) in int8 and its scales (..., outputs). Return their names."""
        scales = np.abs(weight).max(-2).clip(min=1e-12) / levels
        values = (weight / scales[..., None, :]).round().astype(np.int8)
        return self._add_constant(f"{name}.int8", values), self._add_constant(f"{name}.steps", scales)

    def _add_axis(self, axis: int) -> str:
        return self._add_constant(f"axis {axis}", [axis])

    def _add_constant(self, name: str, array: Any) -> str:
        self._constants[name] = np.asarray(array)
        return name

    def _add_node(self, operator: str, inputs: list[str], output: str, **attributes: Any) -> str:
        """Add a node, unless an earlier one produces `output`. Return `output`."""
        if output not in self._outputs:
            self._outputs.add(output)
            self.nodes.append(helper.make_node(operator, inputs, [output], output, **attributes))
        return output
