"""Tiny ONNX encoders with random weights, and a stand-in for the hub on loopback."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import onnx
from onnx.helper import make_node, make_tensor_value_info


def tiny_encoder(path, *, seed=0, pooling="statistics", last="Identity", bands=80, mask_taps=0):
    """Writes a strided convolution, a pooling and a dense layer, and gives the path.

    With the pooling "maximum" there is no cut to find. With `last="Relu"` the cut gives wrong results.
    With `mask_taps=1` it has a context-aware mask like CAM++'s, and with 3 one that only looks like it.
    """
    random = np.random.default_rng(seed)
    weights = {"kernel": (48, bands, 3), "dense": (96, 24), "bias": (24,)}
    if mask_taps:
        weights |= {"squeeze": (16, 48, mask_taps), "excite": (48, 16, 1)}
    over_time = {"axes": [-1], "keepdims": 0}
    nodes = [
        make_node("Transpose", ["input"], ["a"], perm=[0, 2, 1]),
        make_node("Conv", ["a", "kernel"], ["b"], kernel_shape=[3], strides=[2], pads=[1, 1]),
        *(_masked("b", "masked", mask_taps) if mask_taps else []),
        make_node("Relu", ["masked" if mask_taps else "b"], ["c"]),
        make_node("ReduceMean", ["c"], ["d"], **over_time),
        make_node("ReduceMean", ["c"], ["e"], axes=[-1]),
        make_node("Sub", ["c", "e"], ["f"]),
        make_node("Mul", ["f", "f"], ["g"]),
        make_node("ReduceMean", ["g"], ["h"], **over_time),
        make_node("Sqrt", ["h"], ["i"])
        if pooling == "statistics"
        else make_node("ReduceMax", ["c"], ["i"], **over_time),
        make_node("Concat", ["d", "i"], ["j"], axis=-1),
        make_node("Gemm", ["j", "dense", "bias"], ["k"]),
        make_node(last, ["k"], ["output"]),
    ]
    graph = onnx.helper.make_graph(
        nodes,
        "tiny",
        [make_tensor_value_info("input", onnx.TensorProto.FLOAT, ["batch", "frames", bands])],
        [make_tensor_value_info("output", onnx.TensorProto.FLOAT, ["batch", 24])],
        [
            onnx.numpy_helper.from_array(random.standard_normal(shape, np.float32) / 10, name)
            for name, shape in weights.items()
        ],
    )
    onnx.save(
        onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 13)], ir_version=8), path
    )
    return path


def _masked(source, result, taps):
    """`source` times a mask, from the mean of all frames and that of each segment of 20."""
    constants = {"last": [-1], "repeats": [1, 1, 1, 20], "flat": [0, 0, -1], "zero": [0], "two": [2]}
    return [
        *(make_node("Constant", [], [name], value_ints=value) for name, value in constants.items()),
        make_node("ReduceMean", [source], ["mean"], axes=[-1]),
        make_node("AveragePool", [source], ["means"], kernel_shape=[20], strides=[20], ceil_mode=1),
        make_node("Unsqueeze", ["means", "last"], ["column"]),
        make_node("Expand", ["column", "repeats"], ["repeated"]),
        make_node("Reshape", ["repeated", "flat"], ["too long"]),
        make_node("Shape", [source], ["shape"]),
        make_node("Gather", ["shape", "two"], ["length"]),
        make_node("Slice", ["too long", "zero", "length", "two"], ["by frame"]),
        make_node("Add", ["mean", "by frame"], ["context"]),
        make_node("Conv", ["context", "squeeze"], ["few"], kernel_shape=[taps], pads=[taps // 2] * 2),
        make_node("Relu", ["few"], ["rectified"]),
        make_node("Conv", ["rectified", "excite"], ["many"], kernel_shape=[1]),
        make_node("Sigmoid", ["many"], ["mask"]),
        make_node("Mul", [source, "mask"], [result]),
    ]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        if not self.path.startswith("/store/"):  # as the hub does, it sends the client on
            self.send_response(hub.status or 302)
            self.send_header("Location", f"/store{self.path}")
            self.end_headers()
            return
        start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
        hub.requests.append((self.path.removeprefix("/store"), start))
        body = hub.contents[start:] if hub.resumes else hub.contents
        self.send_response(206 if hub.resumes else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: hub.breaks_after])

    def log_message(self, *_):
        pass


@contextmanager
def stand_in_hub(contents):
    """A server whose `contents`, `status`, `resumes` and `breaks_after` a test may change."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as hub:
        hub.contents, hub.status, hub.resumes, hub.breaks_after, hub.requests = contents, None, True, None, []
        hub.address = f"http://127.0.0.1:{hub.server_port}"
        thread = threading.Thread(target=hub.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield hub
        finally:
            hub.shutdown()
            thread.join()
