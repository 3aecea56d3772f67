"""Runs a TensorFlow Lite model on LiteRT, silently and on one thread."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

_STDERR = 2
_stderr_lock = threading.Lock()


@contextmanager
def native_stderr_silenced() -> Iterator[None]:
    """LiteRT and MediaPipe announce themselves from C++, and have no switch for it."""
    with _stderr_lock, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        terminal = os.dup(_STDERR)
        os.dup2(nowhere.fileno(), _STDERR)
        try:
            yield
        finally:
            os.dup2(terminal, _STDERR)
            os.close(terminal)


class LiteModel:
    """A model with one input. Calls from several threads take turns."""

    def __init__(self, content: bytes) -> None:
        with native_stderr_silenced():
            self._interpreter = Interpreter(model_content=content, num_threads=1)
            self._interpreter.allocate_tensors()
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self._lock = threading.Lock()

    def __call__(self, image: np.ndarray) -> list[np.ndarray]:
        """float32 (height, width, channels) in, each output without its batch axis out."""
        with self._lock:
            self._interpreter.set_tensor(self._input, image[None])
            self._interpreter.invoke()
            return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


def resized(content: bytes, height: int, width: int) -> bytes:
    """A fully convolutional model for a picture of another size. LiteRT works out all sizes but those set here."""
    edited = bytearray(content)
    model = schema.Model.GetRootAs(edited)
    graph = model.Subgraphs(0)
    size = graph.Tensors(graph.Inputs(0)).ShapeAsNumpy()[1:3]
    for operator in map(graph.Operators, range(graph.OperatorsLength())):
        if (
            model.OperatorCodes(operator.OpcodeIndex()).DeprecatedBuiltinCode()
            == schema.BuiltinOperator.RESIZE_BILINEAR
        ):
            enlarged = model.Buffers(graph.Tensors(operator.Inputs(1)).Buffer()).DataAsNumpy().view(np.int32)
            enlarged[:] = enlarged * (height, width) // size
    size[:] = height, width
    return bytes(edited)
