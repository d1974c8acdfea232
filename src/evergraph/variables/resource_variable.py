"""Resource variables: ops hold a handle, and each read is a snapshot."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Collection, Iterator
from typing import Any, NoReturn

from evergraph import ops
from evergraph.graph import (
    DType,
    Operation,
    Tensor,
    TensorLike,
    TensorShape,
    apply_op,
    colocate_with,
    control_dependencies,
    convert_to_tensor,
    device,
    dtypes,
    executing_eagerly,
    graph_of,
    name_scope,
)
from evergraph.graph.recording import report_read
from evergraph.variables.dependent import safe_initial_value
from evergraph.variables.request import (
    Device,
    Function,
    Request,
    VariableAggregation,
    VariableSynchronization,
)
from evergraph.variables.variable import Variable

_serials = itertools.count()


@contextlib.contextmanager
def _placed_on(where: Device) -> Iterator[None]:
    with colocate_with(None, ignore_existing=True), device(where):
        yield


class ResourceVariable(Variable):
    """A variable held by a `VarHandleOp`, which each use reads anew."""

    _is_resource = True
    _cached_value: Tensor | None = None
    _eager_name: str | None = None  # Set if the variable holds its value itself, with no session.
    _serial = 0
    _is_result_of_write = False

    def __init__(
        self,
        initial_value: Function | TensorLike = None,
        trainable: bool | None = None,
        collections: Collection[Any] | None = None,
        validate_shape: bool = True,
        caching_device: Device = None,
        name: str | None = None,
        dtype: Any = None,
        variable_def: Any = None,
        import_scope: str | None = None,
        constraint: Function | None = None,
        distribute_strategy: Any = None,
        synchronization: VariableSynchronization | None = None,
        aggregation: VariableAggregation | None = None,
        shape: Any = None,
    ) -> None:
        self._distribute_strategy = distribute_strategy
        self._create(Request.of(locals()))

    def _build(self, request: Request, scope: str) -> None:
        self._serial = next(_serials)
        if executing_eagerly():
            value = request.initial_value
            initial = convert_to_tensor(value() if callable(value) else value, request.dtype)
        else:
            initial = self._initial_value = self._make_initial_value(request, scope)
        self._dtype = initial.dtype.base_dtype
        self._shape = TensorShape(initial.shape if request.shape is None else request.shape)
        if not self._shape.is_compatible_with(initial.shape):
            raise ValueError(
                f"The initial value's shape ({initial.shape}) is not compatible with the explicitly "
                f"supplied `shape` argument ({self._shape}) of variable {scope[:-1]}."
            )
        self._variable = apply_op(
            "VarHandleOp", [], scope, shared_name=scope[:-1], dtype=self._dtype, shape=self._shape
        )
        if executing_eagerly():
            self._eager_name, self._initializer_op = f"{scope[:-1]}:0", None  # type: ignore[assignment]
            apply_op("AssignVariableOp", [self._variable, initial])
            self._variable.owning_graph.deferred_restores.note_new(self, self._variable)
        else:
            self._add_standing_ops(initial, request, scope)

    def _add_standing_ops(self, initial: Tensor, request: Request, scope: str) -> None:
        with name_scope("IsInitialized"):
            self._is_initialized_op = self.is_initialized()
        with name_scope("Assign") as name, _placed_on(self.device):
            self._initializer_op = apply_op(
                "AssignVariableOp", [self.handle, safe_initial_value(initial, scope)], name
            )
        with name_scope("Read"):
            with device(self.device):
                self._snapshot = self._graph_element = self._read()
            if request.caching_device is not None:
                with _placed_on(request.caching_device):
                    self._snapshot = self._cached_value = ops.identity(self._graph_element)

    def _adopt_proto(self, proto: Any, import_scope: str | None) -> None:
        super()._adopt_proto(proto, import_scope)
        self._dtype = self.op.get_attr("dtype")
        self._shape = TensorShape(self.op.attrs["shape"])
        read = self._snapshot
        while read.op.type != "ReadVariableOp":
            self._cached_value, read = self._snapshot, read.op.inputs[0]
        self._graph_element = read

    @property
    def handle(self) -> Tensor:
        return self._variable

    _handle = handle

    @property
    def name(self) -> str:
        return self._eager_name or super().name

    @property
    def initial_value(self) -> Tensor:
        if self._eager_name:
            raise RuntimeError("initial_value not supported in EAGER mode. Read the variable instead.")
        return self._initial_value

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def shape(self) -> TensorShape:
        return self._shape

    @property
    def create(self) -> Operation:
        return self._initializer_op

    def set_shape(self, shape: Any) -> None:
        raise NotImplementedError(
            "ResourceVariable does not implement set_shape(); pass shape= when making it."
        )

    def numpy(self) -> Any:
        if not executing_eagerly():
            raise NotImplementedError(
                "numpy() is only available when eager execution is enabled; use session.run."
            )
        return self._read().numpy()  # type: ignore[attr-defined]

    def eval(self, session: Any = None) -> Any:
        if self._eager_name:
            raise RuntimeError("Trying to eval in EAGER mode. Use .numpy().")
        return super().eval(session)

    def __int__(self) -> int:
        return int(self._read())  # type: ignore[call-overload]

    def __float__(self) -> float:
        return float(self._read())  # type: ignore[arg-type]

    def __repr__(self) -> str:
        if not (self._eager_name and executing_eagerly()):
            return super().__repr__()
        return f"{super().__repr__()[:-1]}, numpy={self._read().value_text(True)}>"  # type: ignore[attr-defined]

    def __deepcopy__(self, memo: dict[int, Any]) -> ResourceVariable:
        if not executing_eagerly():
            raise NotImplementedError("__deepcopy__() is only available when eager execution is enabled.")
        return ResourceVariable(
            self._read(), self.trainable, name=self._shared_name + "_copy", constraint=self.constraint
        )

    def __copy__(self) -> ResourceVariable:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the value, so only an eager variable can make one."""
        options = {"name": self._shared_name, "dtype": self.dtype.name, "constraint": self.constraint}
        return functools.partial(ResourceVariable, **options), (self.numpy(), self.trainable)

    def __bool__(self) -> bool:
        return bool(self.read_value())

    # Reading

    def _as_graph_element(self) -> Tensor:
        return self._read() if self._eager_name else self._graph_element

    def _report_read(self) -> None:
        if self.trainable:
            report_read(self)

    def _read(self) -> Tensor:
        self._report_read()
        return apply_op("ReadVariableOp", [self.handle], dtype=self.dtype)

    def _ref(self) -> Tensor:
        return self._read() if executing_eagerly() else self.read_value().op.inputs[0]

    def value(self) -> Tensor:
        if self._cached_value is not None:
            return self._cached_value
        if self._eager_name:
            return self._read()
        with _placed_on(self.device):
            return self._read()

    def read_value(self) -> Tensor:
        with name_scope("Read"), device(self.device):
            value = self._read()
        return ops.identity(value)

    def is_initialized(self, name: str | None = None) -> Tensor:
        return apply_op("VarIsInitializedOp", [self.handle], name)

    def sparse_read(self, indices: TensorLike, name: str | None = None) -> Tensor:
        """The rows at `indices`, without reading the rest."""
        return self._gather("ResourceGather", indices, name or "Gather")

    def gather_nd(self, indices: TensorLike, name: str | None = None) -> Tensor:
        return self._gather("ResourceGatherNd", indices, name or "GatherNd")

    def _gather(self, op_type: str, indices: TensorLike, name: str) -> Tensor:
        self._report_read()
        with name_scope(name) as scope:
            value = apply_op(op_type, [self.handle, indices], scope, dtype=self.dtype)
        return ops.identity(value)

    # Writing

    def _write(self, op_type: str, value: TensorLike, use_locking: bool, name: str | None, read: bool) -> Any:
        with graph_of([self]).as_default(), contextlib.ExitStack() as stack:
            if self._cached_value is not None and op_type != "Assign":
                stack.enter_context(control_dependencies([self._cached_value]))
            value = convert_to_tensor(value, self.dtype)
            if op_type == "Assign" and executing_eagerly():
                self.shape.assert_is_compatible_with(value.shape)
            write = apply_op(op_type + "VariableOp", [self.handle, value], name)
        return self._lazy_read(write) if read else write

    def _lazy_read(self, write: Operation | None) -> ResourceVariable:
        if write is None:
            written = ResourceVariable.__new__(ResourceVariable)
            vars(written).update(
                vars(self), _eager_name="UnreadVariable", _trainable=False, _is_result_of_write=True
            )
            return written
        return _UnreadVariable(self, write)

    @property
    def op(self) -> Any:
        """An eager write has happened already, and its result has None here."""
        return None if self._is_result_of_write and self.graph.executes_eagerly else super().op

    def _refuse_in_place(self, other: Any) -> NoReturn:
        raise RuntimeError(
            f"Variable += value not supported, nor -=, *=, /= or **=, on the resource variable {self.name}. "
            "To change it, run variable.assign_add(value); for a new tensor, write x = variable + value."
        )

    __iadd__ = __isub__ = __imul__ = __itruediv__ = __ipow__ = _refuse_in_place


class _UnreadVariable(ResourceVariable):
    """What a write returns: the same variable, with reads that wait for that write."""

    _is_result_of_write = True

    def __init__(self, variable: ResourceVariable, write: Operation) -> None:
        self._adopt_options(Request().settled())
        self._variable, self._dtype, self._shape = variable.handle, variable.dtype, variable.shape
        self._write_op, self._initial_value = write, None
        self._graph_element = self._read()

    @property
    def name(self) -> str:
        return self._write_op.name

    @property
    def op(self) -> Operation:
        return self._write_op

    def _read(self) -> Tensor:
        with self._write_op.graph.control_dependencies([self._write_op]):
            return super()._read()

    value = read_value = _read

    def _gather(self, op_type: str, indices: TensorLike, name: str) -> Tensor:
        with self._write_op.graph.control_dependencies([self._write_op]):
            return super()._gather(op_type, indices, name)

    def _report_read(self) -> None:
        """Tapes know the variable itself."""


def is_resource_variable(var: object) -> bool:
    return isinstance(var, ResourceVariable)


def variable_shape(handle: Tensor, out_type: dtypes.DType = dtypes.int32) -> Tensor:
    return apply_op("VariableShape", [handle], out_type=out_type)


def to_proto_fn(v: Variable, export_scope: str | None = None) -> Any:
    return v.to_proto(export_scope)


def from_proto_fn(v: Any, import_scope: str | None = None) -> Variable:
    return Variable.from_proto(v, import_scope)
