"""A small way to write ONNX graphs as nested calls."""

from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper

RUNTIME_OPERATORS = {"Gelu", "DynamicQuantizeMatMul", "MultiHeadAttention"}
_RUNTIME = "com.microsoft"


class OnnxGraph:
    """Values are known by name; an input that is not a name becomes a constant."""

    def __init__(self) -> None:
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        self._model = helper.make_model(onnx.GraphProto(name="s2st"), opset_imports=versions)
        self._model.ir_version = 9  # a newer onnx would write what onnxruntime cannot yet read
        self._names = (f"v{number}" for number in count())

    def input(self, name: str, *shape: int | str) -> str:
        self._model.graph.input.append(_floats(name, shape))
        return name

    def __call__(self, operator: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        domain = _RUNTIME if operator in RUNTIME_OPERATORS else None
        node = helper.make_node(operator, names, [next(self._names)], domain=domain, **attributes)
        self._model.graph.node.append(node)
        return node.output[0]

    def _constant(self, value: ArrayLike) -> str:
        tensor = numpy_helper.from_array(np.asarray(value), next(self._names))
        self._model.graph.initializer.append(tensor)
        return tensor.name

    def save(self, path: Path, output: str) -> None:
        """The weights go beside the graph, where the runtime maps them instead of copying."""
        self._model.graph.output.append(_floats(output, None))
        onnx.save(self._model, path, save_as_external_data=True, location=f"{path.stem}.weights")


def _floats(name: str, shape: tuple[int | str, ...] | None) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
