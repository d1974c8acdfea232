"""Small helpers that programs import from TensorFlow's internals, and that evergraph has no other use for."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from evergraph import ops
from evergraph.eager.execution import EAGER
from evergraph.graph import (
    GraphKeys,
    Operation,
    SparseTensor,
    SparseTensorValue,
    Tensor,
    TensorShape,
    VariableLike,
    add_to_collection,
    convert_to_tensor,
    dtypes,
    executing_eagerly,
    get_collection,
    get_default_graph,
    nest,
    static_dims,
    static_value,
)
from evergraph.graph.scopes import graph_for_sessions, graph_outside_functions
from evergraph.graph.stacks import Pushed
from evergraph.layers.recurrent import sizes
from evergraph.ops.control_flow.contexts import loop_of
from evergraph.ops.core.gradient_rules import gradient_rule
from evergraph.runtime.devices import accelerators
from evergraph.variables import ResourceVariable


def as_shape(shape: Any) -> TensorShape:
    return shape if isinstance(shape, TensorShape) else TensorShape(shape)


def unknown_shape(rank: int | None = None, ndims: int | None = None) -> TensorShape:
    rank = ndims if rank is None else rank
    return TensorShape(None if rank is None else [None] * rank)


def scalar() -> TensorShape:
    return TensorShape([])


def vector(length: Any) -> TensorShape:
    return TensorShape([length])


def matrix(rows: Any, cols: Any) -> TensorShape:
    return TensorShape([rows, cols])


def constant_value_as_shape(tensor: Tensor) -> TensorShape:
    return TensorShape(static_dims(tensor))


def in_graph_mode() -> bool:
    return not executing_eagerly()


def marking(*args: Any, **kwargs: Any) -> Callable[[Any], Any]:
    """For the decorators that only mark a function as exported or deprecated."""
    return lambda function: function


def make_decorator(target: Any, decorator_func: Any, *args: Any, **kwargs: Any) -> Any:
    return functools.update_wrapper(decorator_func, target)


def to_snake_case(name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z][a-z0-9])|(?<=[a-z])(?=[A-Z])", "_", name).lower()


class _Resource(NamedTuple):
    handle: Any
    create: Any
    is_initialized: Any


def register_resource(handle: Any, create_op: Any, is_initialized_op: Any, is_shared: bool = True) -> None:
    key = GraphKeys.RESOURCES if is_shared else GraphKeys.LOCAL_RESOURCES
    add_to_collection(key, _Resource(handle, create_op, is_initialized_op))


def shared_resources() -> list[Any]:
    return get_collection(GraphKeys.RESOURCES)


def local_resources() -> list[Any]:
    return get_collection(GraphKeys.LOCAL_RESOURCES)


def initialize_resources(resource_list: Iterable[Any], name: str = "init") -> Any:
    return ops.group(*(resource.create for resource in resource_list), name=name)


def tensor_id(tensor: Any) -> int:
    return id(tensor)


def is_dense_tensor_like(t: Any) -> bool:
    return isinstance(t, (Tensor, VariableLike))


def is_constant(tensor_or_op: Any) -> bool:
    return getattr(tensor_or_op, "op", tensor_or_op).type == "Const"


def is_sparse(x: Any) -> bool:
    return isinstance(x, (SparseTensor, SparseTensorValue))


def is_resource_variable(var: Any) -> bool:
    return isinstance(var, ResourceVariable)


def name_from_scope_name(name: str) -> str:
    return name and name.removesuffix("/")


def inside_function() -> bool:
    return get_default_graph().building_function


def executing_eagerly_outside_functions() -> bool:
    return graph_outside_functions().executes_eagerly


def get_all_collection_keys() -> list[str]:
    return get_default_graph().get_all_collection_keys()


def default_session(session: Any) -> AbstractContextManager[Any]:
    return Pushed("sessions", session)


def graph_mode() -> AbstractContextManager[Any]:
    return graph_for_sessions().as_default()


def eager_mode() -> AbstractContextManager[Any]:
    return EAGER.as_default()


def num_gpus() -> int:
    return len(accelerators())


def get_gradient_function(op: Operation) -> Callable[..., Any] | None:
    rule = gradient_rule(op) if op.inputs else None
    if rule is None:
        return None
    return rule[0] if len(op.inputs) > 1 else lambda *args: nest.flatten(rule[0](*args))[0]


def shape_tensor(shape: Any) -> Tensor:
    is_empty = isinstance(shape, (tuple, list)) and not shape
    return convert_to_tensor(shape, dtypes.int32 if is_empty else None, name="shape")


def assert_float_dtype(dtype: Any) -> Any:
    if not dtype.is_floating:
        raise ValueError(f"Expected floating point type, got {dtype}.")
    return dtype


def var_key(var: Any) -> Any:
    return var.op.graph, var.op.name


def concat_sizes(prefix: Any, suffix: Any, static: bool = False) -> Any:
    """The shape of a batch of states: a tensor, or as much of it as is known."""
    if not static:
        return sizes.joined_shape(prefix, suffix)
    first, second = (static_value(size) if isinstance(size, Tensor) else size for size in (prefix, suffix))
    known = TensorShape(first).concatenate(second)
    return None if known.ndims is None else known.as_list()


def dropout_v2(
    x: Any, rate: Any, noise_shape: Any = None, seed: Any = None, name: str | None = None
) -> Tensor:
    return ops.dropout(x, noise_shape=noise_shape, seed=seed, name=name, rate=rate)


def pad_v2(
    tensor: Any, paddings: Any, mode: str = "CONSTANT", constant_values: Any = 0, name: str | None = None
) -> Tensor:
    return ops.pad(tensor, paddings, mode, name, constant_values)


def in_top_k_v2(targets: Any, predictions: Any, k: Any, name: str | None = None) -> Tensor:
    return ops.in_top_k(predictions, targets, k, name)


def convert_data_format(data_format: str, ndim: int) -> str:
    """A layer's `data_format` as ops spell it."""
    if data_format not in ("channels_first", "channels_last") or ndim not in (3, 4, 5):
        raise ValueError(f"Invalid data_format {data_format!r} or input rank {ndim}")
    spatial = "DHW"[5 - ndim :]
    return f"NC{spatial}" if data_format == "channels_first" else f"N{spatial}C"


def _padded_by(filter_size: int, padding: str) -> int:
    """How much longer than its output the input of a convolution with stride 1 is."""
    return {"same": 0, "valid": filter_size - 1, "full": 1 - filter_size}[padding]


def conv_output_length(
    input_length: int | None, filter_size: int, padding: str, stride: int, dilation: int = 1
) -> int | None:
    if input_length is None:
        return None
    return -((_padded_by(filter_size, padding) * dilation - input_length) // stride)


def deconv_output_length(input_length: int | None, filter_size: int, padding: str, stride: int) -> int | None:
    if input_length is None:
        return None
    extra = {"same": 0, "valid": max(filter_size - stride, 0), "full": 2 - stride - filter_size}
    return input_length * stride + extra[padding]


def is_in_while_loop(op: Operation) -> bool:
    return loop_of(op) is not None
