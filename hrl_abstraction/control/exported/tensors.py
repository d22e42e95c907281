"""Arithmetic that looks like NumPy's, and adds nodes to an ONNX graph."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

Shape = Sequence[int | str]
_OPERATORS: dict[np.ufunc, str] = {
    np.absolute: "Abs",
    np.add: "Add",
    np.cos: "Cos",
    np.divide: "Div",
    np.greater: "Greater",
    np.less: "Less",
    np.matmul: "MatMul",
    np.maximum: "Max",
    np.minimum: "Min",
    np.multiply: "Mul",
    np.negative: "Neg",
    np.power: "Pow",
    np.sin: "Sin",
    np.sqrt: "Sqrt",
    np.subtract: "Sub",
    np.tanh: "Tanh",
}
_OPSET, _IR_VERSION = 17, 8


class Graph:
    """Numbers are float32. A node or constant that is asked for twice is made once."""

    def __init__(self) -> None:
        self._graph = onnx.GraphProto(name="hrl_abstraction")
        self._made: dict[Any, list[Tensor]] = {}

    def input(self, name: str, shape: Shape) -> "Tensor":
        self._graph.input.append(_described(name, shape))
        return Tensor(self, name)

    def output(self, name: str, shape: Shape, tensor: "Tensor") -> None:
        self._graph.node.append(helper.make_node("Identity", [tensor.name], [name]))
        self._graph.output.append(_described(name, shape))

    def constant(self, values: Any, kind: type = np.float32) -> "Tensor":
        """A tensor stays as it is."""
        if isinstance(values, Tensor):
            return values
        array: np.ndarray = np.array(values, kind)
        if (key := (kind, array.shape, array.tobytes())) not in self._made:
            self._made[key] = [Tensor(self, name := f"c{len(self._made)}")]
            self._graph.initializer.append(numpy_helper.from_array(array, name))
        return self._made[key][0]

    def node(self, operator: str, *inputs: Any, results: int = 1, **options: Any) -> list["Tensor"]:
        names = [self.constant(each).name for each in inputs]
        if (key := repr((operator, names, options))) not in self._made:
            outputs = [f"t{len(self._made)}_{index}" for index in range(results)]
            self._made[key] = [Tensor(self, name) for name in outputs]
            self._graph.node.append(helper.make_node(operator, names, outputs, **options))
        return self._made[key]

    def model(self, metadata: Mapping[str, str]) -> onnx.ModelProto:
        opsets = [helper.make_opsetid("", _OPSET)]
        model = helper.make_model(self._graph, opset_imports=opsets, ir_version=_IR_VERSION)
        model.producer_name = self._graph.name
        helper.set_model_props(model, dict(metadata))
        return model


class Tensor(np.lib.mixins.NDArrayOperatorsMixin):
    """A value in a graph. Operators, NumPy's plain functions and these methods act as on arrays."""

    def __init__(self, graph: Graph, name: str) -> None:
        self.graph, self.name = graph, name

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **_: Any) -> "Tensor":
        return self.graph.node(_OPERATORS[ufunc], *inputs)[0]

    def __bool__(self) -> bool:
        raise TypeError("a graph has no branches; use `where`")

    def __getitem__(self, index: Any) -> "Tensor":
        """Takes None, slices with no step, and single numbers, which may be tensors."""
        result, axis = self, 0
        for part in index if isinstance(index, tuple) else (index,):
            if part is None:
                result = result._with_integers("Unsqueeze", [axis])
            elif not isinstance(part, slice):
                result, axis = result.take(part, axis), axis - 1
            elif part != slice(None):
                stop = 2**31 - 1 if part.stop is None else part.stop
                result = result._with_integers("Slice", [part.start or 0], [stop], [axis])
            axis += 1
        return result

    def take(self, indices: Any, axis: int = 0) -> "Tensor":
        return self._with_integers("Gather", indices, axis=axis)

    def reshape(self, *shape: int) -> "Tensor":
        return self._with_integers("Reshape", shape)

    def transpose(self, *axes: int) -> "Tensor":
        return self.graph.node("Transpose", self, perm=axes)[0]

    def sum(self, axis: int = -1) -> "Tensor":
        return self._with_integers("ReduceSum", [axis], keepdims=0)

    def max(self, axis: int = -1) -> "Tensor":
        return self.graph.node("ReduceMax", self, axes=[axis], keepdims=0)[0]

    def argmin(self) -> "Tensor":
        return self.graph.node("ArgMin", self, keepdims=0)[0]

    def at_least(self, low: Any) -> "Tensor":
        return self.graph.node("Max", self, low)[0]

    def at_most(self, high: Any) -> "Tensor":
        return self.graph.node("Min", self, high)[0]

    def clip(self, low: Any, high: Any) -> "Tensor":
        return self.at_least(low).at_most(high)

    def smallest(self, count: int) -> list["Tensor"]:
        """So many of the smallest entries, in order, and their indices."""
        wanted = self.graph.constant([count], np.int64)
        return self.graph.node("TopK", self, wanted, results=2, largest=0)

    def count(self) -> "Tensor":
        """How many of these flags are set, as an index."""
        return self.graph.node("Cast", where(self, 1, 0).sum(), to=onnx.TensorProto.INT64)[0]

    def _with_integers(self, operator: str, *integers: Any, **options: Any) -> "Tensor":
        constants = (self.graph.constant(each, np.int64) for each in integers)
        return self.graph.node(operator, self, *constants, **options)[0]


def where(flags: Tensor, if_set: Any, otherwise: Any) -> Tensor:
    """As `np.where`."""
    return flags.graph.node("Where", flags, if_set, otherwise)[0]


def joined(*parts: Any, axis: int = 0) -> Tensor:
    """As `np.concatenate`. At least one part is a tensor."""
    graph = next(part.graph for part in parts if isinstance(part, Tensor))
    return graph.node("Concat", *parts, axis=axis)[0]


def row_of(table: np.ndarray, index: Tensor) -> Tensor:
    """As `table[index]`."""
    return index.graph.constant(table).take(index)


def norm(vectors: Tensor) -> Tensor:
    """Along the last axis."""
    return vectors.graph.node("Sqrt", (vectors * vectors).sum())[0]


def _described(name: str, shape: Shape) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
