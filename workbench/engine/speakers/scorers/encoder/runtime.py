"""The product's only use of onnxruntime."""

import os
from types import ModuleType

from workbench.engine.arrays import Floats
from workbench.engine.errors import WorkbenchError


def onnxruntime() -> ModuleType:
    """The library, with its telemetry off. It is slow to import, and has no build for some Macs."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, as it loads
    try:
        import onnxruntime as library
    except ImportError as error:
        raise WorkbenchError(f"The encoder needs onnxruntime, which did not load: {error}.") from error
    library.disable_telemetry_events()
    return library  # type: ignore[no-any-return]


class Runner:
    """Runs an ONNX model of one input on its caller's thread alone. Several threads may call at once."""

    def __init__(self, model: bytes) -> None:
        library = onnxruntime()
        options = library.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # its errors arrive as exceptions
        self._session = library.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._input = self._session.get_inputs()[0].name

    def run(self, batch: Floats) -> list[Floats]:
        """All of the model's outputs."""
        outputs: list[Floats] = self._session.run(None, {self._input: batch})
        return outputs
