"""Finds the statistics pooling in an ONNX graph by its structure, since exporters name nodes as they like."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import onnx


@dataclass(frozen=True)
class Cut:
    """Names of tensors."""

    hidden: str
    """What is pooled: (batch, channels, time)."""
    statistics: str
    """Its mean and its standard deviation over time: (batch, 2·channels)."""


def find_cut(graph: onnx.GraphProto) -> Cut | None:
    """The last place where a mean and a square root are joined, if there is one."""
    makers = makers_of(graph)
    for node in reversed(graph.node):
        sources = [makers[name].op_type for name in node.input if name in makers]
        if node.op_type == "Concat" and sources == ["ReduceMean", "Sqrt"]:
            return Cut(hidden=makers[node.input[0]].input[0], statistics=node.output[0])
    return None


def with_hidden_output(model: onnx.ModelProto, cut: Cut) -> None:
    """Makes what is pooled the model's last output."""
    model.graph.output.append(float_tensor(cut.hidden))


def head_of(model: onnx.ModelProto, cut: Cut) -> onnx.ModelProto:
    """The layers from the statistics to the embedding, as a model of their own."""
    embedding = model.graph.output[0].name
    nodes = nodes_behind(
        [embedding], [each for each in model.graph.node if cut.statistics not in each.output]
    )
    needed = {name for node in nodes for name in node.input}
    weights = [tensor for tensor in model.graph.initializer if tensor.name in needed]
    ends = [float_tensor(cut.statistics)], [float_tensor(embedding)]
    graph = onnx.helper.make_graph(nodes, "head", *ends, weights)
    return onnx.helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)


def average_over_real_frames(graph: onnx.GraphProto) -> None:
    """Makes an unpadded pool divide its last, partial window by that window's own length.

    PyTorch does so, and releases of onnxruntime have not always agreed on it.
    """
    for node in graph.node:
        settings = {attribute.name: attribute for attribute in node.attribute}
        padded = "auto_pad" in settings or ("pads" in settings and any(settings["pads"].ints))
        if node.op_type == "AveragePool" and "count_include_pad" in settings and not padded:
            settings["count_include_pad"].i = 0


def makers_of(graph: onnx.GraphProto) -> dict[str, onnx.NodeProto]:
    """The node that gives each tensor."""
    return {name: node for node in graph.node for name in node.output}


def nodes_behind(tensors: Iterable[str], nodes: Sequence[onnx.NodeProto]) -> list[onnx.NodeProto]:
    """Those of `nodes` that `tensors` depend on, in order."""
    needed, kept = set(tensors), []
    for node in reversed(nodes):
        if needed.intersection(node.output):
            kept.append(node)
            needed.update(node.input)
    return kept[::-1]


def settings_of(node: onnx.NodeProto) -> dict[str, Any]:
    """The values of its attributes."""
    return {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}


def float_tensor(name: str, shape: Sequence[int | str | None] | None = None) -> onnx.ValueInfoProto:
    """Declares a tensor. None stands for any size or shape, and sizes of one name are equal."""
    return onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
