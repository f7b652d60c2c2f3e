"""Rewrites CAM++'s graph into one that computes the same in less time.

The rewrites go by the graph's structure, and cannot prove that they fit. Compare the outputs before use.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import onnx
from onnx import NodeProto
from onnx.helper import make_node

from workbench.engine.speakers.scorers.encoder.graph import float_tensor, makers_of, nodes_behind, settings_of

_FROM_FIRST_INPUT = {"Relu", "Sigmoid", "BatchNormalization", "AveragePool", "GlobalAveragePool"}
_FROM_ALL_INPUTS = {"Add", "Mul", "Concat"}
_IN_ONE_ROW = {"kernel_shape": 1, "strides": 1, "dilations": 1}


@dataclass(frozen=True)
class _Mask:
    """The start of a context-aware mask (Wang et al., 2023), as PyTorch exports it.

    The means of some segments are repeated for each of their frames, and added to the mean of all frames.
    A pointwise layer and a ReLU follow.
    """

    segment_means: NodeProto
    layer: NodeProto


def rewritten(model: onnx.ModelProto) -> onnx.ModelProto | None:
    """A faster copy, or None if the model has no context-aware masks."""
    makers = makers_of(model.graph)
    masks = {node.output[0]: mask for node in model.graph.node if (mask := _mask_ending_in(node, makers))}
    if not masks:
        return None
    nodes = [*_in_two_dimensions(_with_masks_by_segment(model.graph, masks))]
    nodes = nodes_behind([output.name for output in model.graph.output], nodes)
    graph = onnx.helper.make_graph(
        nodes, "rewritten", model.graph.input, model.graph.output, model.graph.initializer
    )
    graph.value_info.extend(_shapes_of_images(nodes))
    return onnx.helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)


def _mask_ending_in(last: NodeProto, makers: Mapping[str, NodeProto]) -> _Mask | None:
    def behind(node: NodeProto | None, kind: str, input_number: int = 0) -> NodeProto | None:
        maker = makers.get(node.input[input_number]) if node else None
        return maker if maker and maker.op_type == kind else None

    layer = behind(last, "Conv") if last.op_type == "Relu" else None
    context = behind(layer, "Add")
    mean, segment_means = behind(context, "ReduceMean"), behind(context, "Slice", 1)
    for kind in ("Reshape", "Expand", "Unsqueeze", "AveragePool"):
        segment_means = behind(segment_means, kind)
    if layer and mean and segment_means and mean.input[0] == segment_means.input[0]:
        return _Mask(segment_means, layer)
    return None


def _with_masks_by_segment(graph: onnx.GraphProto, masks: Mapping[str, _Mask]) -> Iterator[NodeProto]:
    """Each mask's first layer runs once for a segment, and not once for each of its hundred frames."""
    first = next(iter(masks.values()))
    for node in graph.node:
        if not (mask := masks.get(node.output[0])):
            yield node
            continue
        if mask is first:  # all masks have the same segments
            yield from _frames_of_segments(mask.segment_means, "frames of segments")
        name = node.output[0]
        mean, context, layer, by_segment = (f"{name}/{part}" for part in ("mean", "sum", "layer", "segments"))
        yield make_node("GlobalAveragePool", mask.segment_means.input, [mean])
        yield make_node("Add", [mask.segment_means.output[0], mean], [context])
        yield make_node("Conv", [context, *mask.layer.input[1:]], [layer], **settings_of(mask.layer))
        yield make_node("Relu", [layer], [by_segment])
        yield make_node("MatMul", [by_segment, "frames of segments"], [name])


def _frames_of_segments(pool: NodeProto, name: str) -> Iterator[NodeProto]:
    """Nodes that give (segments, frames): 1 where `pool` takes that frame into that segment, and else 0."""
    (segment_length,) = settings_of(pool)["kernel_shape"]
    constants = {"first frame": 0, "frame step": 1, "time axis": 2, "segment length": segment_length}
    for constant, value in constants.items():
        yield make_node("Constant", [], [constant], value_int=value)
    yield make_node("Constant", [], ["off and on"], value_floats=[0.0, 1.0])
    for count, tensor in {"frame count": pool.input[0], "segment count": pool.output[0]}.items():
        yield make_node("Shape", [tensor], [f"{count}/shape"])
        yield make_node("Gather", [f"{count}/shape", "time axis"], [count])
    yield make_node("Range", ["first frame", "frame count", "frame step"], ["frame numbers"])
    yield make_node("Div", ["frame numbers", "segment length"], ["segment numbers"])
    yield make_node("OneHot", ["segment numbers", "segment count", "off and on"], [name], axis=0)


def _in_two_dimensions(nodes: Iterator[NodeProto]) -> Iterator[NodeProto]:
    """Convolutions over time, and what follows them, work on images of one row.

    onnxruntime's fastest kernels take only images. Each tensor is also offered in its old shape.
    """
    images: set[str] = set()
    yield make_node("Constant", [], ["row axis"], value_ints=[2])
    for node in nodes:
        settings = settings_of(node)
        if node.op_type == "Conv" and len(settings.get("kernel_shape", ())) == 1:
            taken = node.input[:2]  # its kernel too
        else:
            taken = node.input[:1] if node.op_type in _FROM_FIRST_INPUT else node.input[:]
            follows = node.op_type in _FROM_FIRST_INPUT | _FROM_ALL_INPUTS and images.issuperset(taken)
            if not follows or settings.get("axis", 1) != 1:
                yield node
                continue
        for name in taken:
            if name not in images:
                yield make_node("Unsqueeze", [name, "row axis"], [_image(name)])
        settings |= {key: [size, *settings[key]] for key, size in _IN_ONE_ROW.items() if key in settings}
        if "pads" in settings:
            before, after = settings["pads"]
            settings["pads"] = [0, before, 0, after]
        output = node.output[0]
        yield make_node(
            node.op_type, [*map(_image, taken), *node.input[len(taken) :]], [_image(output)], **settings
        )
        yield make_node("Squeeze", [_image(output), "row axis"], [output])
        images.update([*taken, output])


def _shapes_of_images(nodes: Sequence[NodeProto]) -> list[onnx.ValueInfoProto]:
    """Images stay in onnxruntime's fast layout only if it knows that a mask is as long as what it masks."""
    images = [node.output[0] for node in nodes if node.output[0].endswith(_image(""))]
    lengths = {name: node.output[0] for node in nodes if node.op_type == "Mul" for name in node.input}
    return [
        float_tensor(name, ["batch", None, 1, lengths[name]] if name in lengths else [None, None, 1, None])
        for name in images
    ]


def _image(name: str) -> str:
    return f"{name}/image"
