"""`tf.Variable`: what reference and resource variables have in common."""

from __future__ import annotations

import inspect
import types
from collections.abc import Collection
from typing import Any, NoReturn, Self

from evergraph import ops
from evergraph.graph import (
    DType,
    Graph,
    GraphKeys,
    IndexedSlices,
    Operation,
    Origin,
    Tensor,
    TensorLike,
    TensorShape,
    VariableLike,
    add_to_collections,
    convert_to_tensor,
    device,
    executing_eagerly,
    get_default_graph,
    get_default_session,
    init_scope,
    name_scope,
)
from evergraph.graph.naming import prepend_scope
from evergraph.variables.dependent import computed_from
from evergraph.variables.protos import variable_to_proto
from evergraph.variables.provenance import MadeVariables, Provenance, asking_line, hooks_passed
from evergraph.variables.request import (
    Device,
    Function,
    Request,
    VariableAggregation,
    VariableSynchronization,
)
from evergraph.variables.slices import SaveSliceInfo

# What each kind of variable supplies. A user's subclass may do without those that it never needs.
_LEFT_TO_SUBCLASSES = frozenset(
    {"_variable", "_initializer_op", "_initial_value", "_trainable", "_synchronization", "_aggregation"}
    | {"_snapshot", "_write", "set_shape"}
)


class _ThroughCreators(type):
    """Calling either public class runs the creators, which may return anything. Subclasses are ordinary."""

    @property
    def __signature__(cls) -> inspect.Signature | None:
        """What `help(tf.Variable)` shows, in place of that of `__call__`."""
        return inspect.signature(types.MethodType(cls.__init__, cls)) if cls is Variable else None

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        instance = super().__call__(*args, **kwargs)
        if cls is not Variable and cls is not VariableV2:
            return instance
        from evergraph.variables.creators import create_variable  # it builds this module's subclasses

        return create_variable(instance._request, v2=cls is VariableV2)


class VariableV2(VariableLike, metaclass=_ThroughCreators):
    """A value that keeps between runs. Calling this class makes a resource variable."""

    SaveSliceInfo = SaveSliceInfo

    _save_slice_info: Any = None
    _caching_device: Device = None
    _constraint: Function | None = None
    _initial_value: Any
    _initializer_op: Operation
    _variable: Tensor  # the reference or the handle
    _is_resource = False
    provenance: Provenance | None = None  # A stored graph does not say.
    _distribute_strategy: Any = None
    _distributed_container: Any = None  # The distributed variable of which this is a copy.

    def __init__(
        self,
        initial_value: Function | TensorLike = None,
        trainable: bool | None = None,
        validate_shape: bool = True,
        caching_device: Device = None,
        name: str | None = None,
        variable_def: Any = None,
        dtype: Any = None,
        import_scope: str | None = None,
        constraint: Function | None = None,
        synchronization: VariableSynchronization = VariableSynchronization.AUTO,
        aggregation: VariableAggregation = VariableAggregation.NONE,
        shape: Any = None,
    ) -> None:
        self._request = Request.of(locals())

    # Construction

    @classmethod
    def from_request(cls, request: Request) -> Self:
        """Build a variable of this kind, past all creators."""
        variable = cls.__new__(cls)
        variable._create(request)
        return variable

    def _create(self, request: Request) -> None:
        self.origin = asking_line()
        self.shared_at: list[Origin] = []  # the lines at which `get_variable` found it again
        if request.variable_def is not None:
            if request.initial_value is not None:
                raise ValueError("variable_def and initial_value are mutually exclusive: give only one.")
            self._adopt_proto(request.variable_def, request.import_scope)
            return
        request = _checked(request)
        self.provenance = Provenance(request.name, request.collections is not None, hooks_passed())
        self._adopt_options(request)
        values = [] if callable(request.initial_value) else [request.initial_value]
        with init_scope():
            with name_scope(request.name, "Variable", values) as scope:
                self._build(request, scope)
            add_to_collections(_collections(request), self)
            if not executing_eagerly():
                self.graph.extension(MadeVariables).append(self)

    def _adopt_options(self, request: Request) -> None:
        self._trainable = request.trainable
        self._synchronization = request.synchronization
        self._aggregation = request.aggregation
        self._constraint = request.constraint
        self._caching_device = request.caching_device

    def _make_initial_value(self, request: Request, scope: str) -> Tensor:
        value = request.initial_value
        if callable(value) or self._is_resource:
            with name_scope("Initializer"), device(None):
                value = convert_to_tensor(
                    value() if callable(value) else value, request.dtype, "initial_value"
                )
            for op in computed_from(value.op):
                if op.name.startswith(scope):  # to be placed with the variable, which comes later
                    op.attrs.setdefault("_class", [f"loc:@{scope[:-1]}"])
        else:
            value = convert_to_tensor(value, request.dtype, "initial_value")
        if value.op.control_flow_context is not None:
            raise ValueError(
                f"Initializer for variable {scope} is from inside a control-flow construct: {value.name} "
                "exists only while that loop or branch runs. Use a lambda as the initializer."
            )
        return value

    def __getattr__(self, name: str) -> Any:
        kind = type(self).__name__
        if name in _LEFT_TO_SUBCLASSES:
            raise NotImplementedError(f"{kind} subclasses tf.Variable, but has no {name} to do this with.")
        raise AttributeError(f"'{kind}' object has no attribute '{name}'")

    # Attributes

    @property
    def name(self) -> str:
        return self._variable.name

    @property
    def _shared_name(self) -> str:
        return self.name.rpartition(":")[0]

    @property
    def op(self) -> Operation:
        return self._variable.op

    @property
    def graph(self) -> Graph:
        return self._variable.owning_graph

    @property
    def device(self) -> str:
        return self._variable.device

    @property
    def dtype(self) -> DType:
        return self._variable.dtype

    @property
    def shape(self) -> TensorShape:
        return self._variable.shape

    def get_shape(self) -> TensorShape:
        return self.shape

    @property
    def initializer(self) -> Operation:
        return self._initializer_op

    @property
    def initial_value(self) -> Tensor:
        return self._initial_value

    trainable = property(lambda self: self._trainable)
    constraint = property(lambda self: self._constraint)
    synchronization = property(lambda self: self._synchronization)
    aggregation = property(lambda self: self._aggregation)

    def _set_save_slice_info(self, save_slice_info: Any) -> None:
        self._save_slice_info = save_slice_info

    def _get_save_slice_info(self) -> Any:
        return self._save_slice_info

    def __repr__(self) -> str:
        return f"<tf.Variable '{self.name}' shape={self.shape} dtype={self.dtype.name}>"

    def __iter__(self) -> NoReturn:
        raise TypeError(f"'Variable' object is not iterable: {self!r}. Did you mean a list of variables?")

    # Reading

    def value(self) -> Tensor:
        """The tensor that stands for this variable when an op takes it as an input."""
        return self._snapshot

    def read_value(self) -> Tensor:
        """A new read, which obeys the current control dependencies."""
        return ops.identity(self._variable, name="read")

    def initialized_value(self) -> Tensor:
        """The current value if there is one, or else the initial value. Safe in other initializers."""
        with init_scope():
            return ops.cond(ops.is_variable_initialized(self), self.read_value, lambda: self.initial_value)

    def eval(self, session: Any = None) -> Any:
        return self._as_graph_element().eval(session=session)

    def _to_tensor(self, dtype: DType | None = None, name: str | None = None, as_ref: bool = False) -> Tensor:
        if dtype is not None and not dtype.is_compatible_with(self.dtype):
            raise ValueError(
                f"Incompatible type conversion requested to type '{dtype.name}' for variable of type "
                f"'{self.dtype.name}': {self.name}. Convert it with tf.cast."
            )
        return self._ref() if as_ref else self.value()

    def __getitem__(self, key: Any) -> Tensor:
        """A slice of the value, whose `assign` writes that part of the variable."""
        return ops.slice_tensor(self.value(), key, var=self)

    def _ref(self) -> Tensor:
        return self._variable

    # Writing. The builders in `ops` take either kind of variable.

    def assign(
        self, value: TensorLike, use_locking: bool = False, name: str | None = None, read_value: bool = True
    ) -> Any:
        """An op that stores `value` when run, and gives the new value unless `read_value` is False."""
        return self._write("Assign", value, use_locking, name, read_value)

    def assign_add(
        self, delta: TensorLike, use_locking: bool = False, name: str | None = None, read_value: bool = True
    ) -> Any:
        return self._write("AssignAdd", delta, use_locking, name, read_value)

    def assign_sub(
        self, delta: TensorLike, use_locking: bool = False, name: str | None = None, read_value: bool = True
    ) -> Any:
        return self._write("AssignSub", delta, use_locking, name, read_value)

    def load(self, value: Any, session: Any = None) -> None:
        """Store `value` by feeding the initializer, which adds no op to the graph."""
        if executing_eagerly() and self.graph.executes_eagerly:
            self.assign(value)
            return
        session = session or get_default_session()
        if session is None:
            raise ValueError(
                f"Loading {self.name} needs a session: pass one, or make one the default session."
            )
        session.run(self.initializer, {self.initializer.inputs[1]: value})

    def count_up_to(self, limit: int) -> Tensor:
        return ops.count_up_to(self, limit)

    def _scatter(self, scatter: Function, delta: IndexedSlices, use_locking: bool, name: str | None) -> Any:
        if not isinstance(delta, IndexedSlices):
            raise TypeError(
                f"sparse_delta is not IndexedSlices: {delta}. Use tf.IndexedSlices(values, indices)."
            )
        return scatter(self, delta.indices, delta.values, use_locking, name)

    def scatter_update(
        self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None
    ) -> Any:
        return self._scatter(ops.scatter_update, sparse_delta, use_locking, name)

    def scatter_add(
        self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None
    ) -> Any:
        return self._scatter(ops.scatter_add, sparse_delta, use_locking, name)

    def scatter_sub(
        self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None
    ) -> Any:
        return self._scatter(ops.scatter_sub, sparse_delta, use_locking, name)

    def scatter_mul(
        self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None
    ) -> Any:
        return self._scatter(ops.scatter_mul, sparse_delta, use_locking, name)

    def scatter_div(
        self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None
    ) -> Any:
        return self._scatter(ops.scatter_div, sparse_delta, use_locking, name)

    def scatter_min(
        self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None
    ) -> Any:
        return self._scatter(ops.scatter_min, sparse_delta, use_locking, name)

    def scatter_max(
        self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None
    ) -> Any:
        return self._scatter(ops.scatter_max, sparse_delta, use_locking, name)

    def batch_scatter_update(
        self, sparse_delta: IndexedSlices, use_locking: bool = False, name: str | None = None
    ) -> Any:
        return self._scatter(ops.batch_scatter_update, sparse_delta, use_locking, name)

    def scatter_nd_update(self, indices: TensorLike, updates: TensorLike, name: str | None = None) -> Any:
        return ops.scatter_nd_update(self, indices, updates, True, name)

    def scatter_nd_add(self, indices: TensorLike, updates: TensorLike, name: str | None = None) -> Any:
        return ops.scatter_nd_add(self, indices, updates, True, name)

    def scatter_nd_sub(self, indices: TensorLike, updates: TensorLike, name: str | None = None) -> Any:
        return ops.scatter_nd_sub(self, indices, updates, True, name)

    def _strided_slice_assign(
        self, begin: Tensor, end: Tensor, strides: Tensor, value: TensorLike, name: str | None, **masks: int
    ) -> Any:
        return ops.strided_slice_assign(self, begin, end, strides, value, name, **masks)

    # As a VariableDef, which names the variable's ops in a stored graph

    def to_proto(self, export_scope: str | None = None) -> Any:
        """This variable's `VariableDef`, or None if it lies outside `export_scope`."""
        return variable_to_proto(self, export_scope)

    @staticmethod
    def from_proto(variable_def: Any, import_scope: str | None = None) -> Variable:
        """The variable that a `VariableDef` describes, whose ops are in the default graph already."""
        from evergraph.variables import RefVariable, ResourceVariable  # they subclass this class

        kind = ResourceVariable if variable_def.is_resource else RefVariable
        return kind(variable_def=variable_def, import_scope=import_scope)

    def _adopt_proto(self, proto: Any, import_scope: str | None) -> None:
        def find(name: str) -> Any:
            return get_default_graph().as_graph_element(prepend_scope(name, import_scope))

        self._variable = find(proto.variable_name)
        self._initializer_op = find(proto.initializer_name)
        self._initial_value = find(proto.initial_value_name) if proto.initial_value_name else None
        self._snapshot: Tensor = find(proto.snapshot_name)
        options = Request(
            trainable=proto.trainable, synchronization=proto.synchronization, aggregation=proto.aggregation
        )
        self._adopt_options(options.settled())
        if proto.HasField("save_slice_info_def"):
            self._save_slice_info = SaveSliceInfo(
                save_slice_info_def=proto.save_slice_info_def, import_scope=import_scope
            )


class Variable(VariableV2):
    """A value that keeps between runs. Each call makes a new one, named under the current name scope.

    It is a reference variable unless `use_resource`, the variable scope or `enable_resource_variables`
    says otherwise. `collections` replaces `GLOBAL_VARIABLES`; `trainable` adds `TRAINABLE_VARIABLES`.

    Args:
        initial_value: A tensor, or a function that gives one. It sets the shape and the dtype.
        trainable: Whether optimizers change it by default.
        collections: The keys of the collections that it joins.
        validate_shape: False allows an initial value of unknown shape.
        caching_device: Where its reads are kept.
        variable_def, import_scope: Stand for a variable of an imported graph, in place of making one.
        dtype: What the initial value is converted to.
        expected_shape: Ignored, as in TensorFlow.
        constraint: A function that optimizers apply to it after each update.
        use_resource: True gives a resource variable, whose reads are snapshots.
        synchronization, aggregation: How a distribution strategy keeps and combines its copies.
        shape: A looser shape than the initial value's, for assigning values of other sizes.
    """

    def __init__(
        self,
        initial_value: Function | TensorLike = None,
        trainable: bool | None = None,
        collections: Collection[Any] | None = None,
        validate_shape: bool = True,
        caching_device: Device = None,
        name: str | None = None,
        variable_def: Any = None,
        dtype: Any = None,
        expected_shape: Any = None,
        import_scope: str | None = None,
        constraint: Function | None = None,
        use_resource: bool | None = None,
        synchronization: VariableSynchronization = VariableSynchronization.AUTO,
        aggregation: VariableAggregation = VariableAggregation.NONE,
        shape: Any = None,
    ) -> None:
        self._request = Request.of(locals())


def _checked(request: Request) -> Request:
    if request.initial_value is None:
        raise ValueError("initial_value must be specified: a value, or a function that makes one.")
    if request.name == "":
        raise ValueError("'' is not a valid node name. Give the variable a name, or None for the default.")
    if not isinstance(request.collections, list | tuple | set | None):
        raise ValueError(
            "collections argument to Variable constructor must be a list, tuple, or set, "
            f"such as [{request.collections!r}]."
        )
    if request.constraint is not None and not callable(request.constraint):
        raise ValueError(f"The `constraint` argument must be a callable, not {request.constraint!r}.")
    return request.settled()


def _collections(request: Request) -> list[Any]:
    keys = [GraphKeys.GLOBAL_VARIABLES] if request.collections is None else list(request.collections)
    if executing_eagerly():  # A collection would keep the variable alive.
        return [key for key in keys if key == GraphKeys.GLOBAL_STEP]
    return [*keys, GraphKeys.TRAINABLE_VARIABLES] if request.trainable else keys
