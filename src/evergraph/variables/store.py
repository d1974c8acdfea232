"""The store, which remembers variables by name and so decides between sharing and creating."""

from __future__ import annotations

import contextlib
import inspect
import threading
from collections.abc import Iterator
from typing import Any

from evergraph import ops
from evergraph.graph import (
    GraphKeys,
    Tensor,
    TensorShape,
    add_to_collection,
    colocate_with,
    convert_to_tensor,
    dtypes,
    executing_eagerly,
    get_default_graph,
    init_scope,
    name_scope,
)
from evergraph.variables import initializers, refusals
from evergraph.variables.creators import create_variable, resource_variables_enabled
from evergraph.variables.partitioned import PartitionedVariable
from evergraph.variables.partitioners import ask_partitioner, cut
from evergraph.variables.provenance import asking_line, passing_through
from evergraph.variables.request import AUTO_REUSE, GETTER_KEYWORDS, Function, Request
from evergraph.variables.resource_variable import ResourceVariable
from evergraph.variables.slices import PartitionInfo, SaveSliceInfo


class VariableStore:
    """The variables that `get_variable` has made in one graph, by the full names that were asked for."""

    # For a copy from an earlier time: the present store, where a request that only shares looks next.
    for_reuse: VariableStore | None = None

    def __init__(self) -> None:
        self._vars: dict[str, Any] = {}
        self._partitioned_vars: dict[str, PartitionedVariable] = {}

    def copy(self) -> VariableStore:
        """A store that knows the same variables, and none that this one makes later."""
        other = VariableStore()
        other._vars, other._partitioned_vars = dict(self._vars), dict(self._partitioned_vars)
        return other

    def get(self, request: Request, custom_getter: Function | None = None) -> Any:
        """Answer a request, or let `custom_getter` answer it with this store's help."""
        request = request.but(dtype=getattr(request.dtype, "base_dtype", request.dtype)).settled()
        if executing_eagerly():
            request = request.but(reuse=AUTO_REUSE)
        if custom_getter is None:
            return self._find_or_make(request)
        if not callable(custom_getter):
            raise ValueError(f"Passed a custom_getter which is not callable: {custom_getter!r}")
        keywords = request.keywords(GETTER_KEYWORDS)
        if not _accepts(custom_getter, "constraint"):  # getters older than this keyword still work
            del keywords["constraint"]
        with passing_through("getter", [custom_getter]):
            return custom_getter(getter=self._getter, **keywords)

    def get_variable(
        self,
        name: str,
        shape: Any = None,
        dtype: Any = dtypes.float32,
        *args: Any,
        custom_getter: Function | None = None,
        **kwargs: Any,
    ) -> Any:
        """As `tf.get_variable`, by the full name and with no scope's defaults."""
        return self.get(Request(name, shape, dtype, *args, **kwargs), custom_getter)

    def _getter(
        self, name: str, shape: Any = None, dtype: Any = dtypes.float32, *args: Any, **kwargs: Any
    ) -> Any:
        return self._find_or_make(Request(name, shape, dtype, *args, **kwargs))

    def _find_or_make(self, request: Request) -> Any:
        if request.reuse is True and self.for_reuse is not None and request.name not in self._vars:
            return self.for_reuse._find_or_make(request)
        is_scalar = isinstance(request.shape, list | tuple) and not request.shape
        if request.partitioner is not None and not is_scalar:
            with name_scope(None):
                return self._partitioned(request)
        if request.reuse is True and request.partitioner is None and request.name in self._partitioned_vars:
            return self._partitioned(request)
        if (part := self._vars.get(f"{request.name}/part_0")) is not None:
            raise refusals.partitioned_already(request, part)
        return self._whole(request)

    def _whole(self, request: Request, partition: PartitionInfo | None = None) -> Any:
        if request.shape is not None and _is_constant(request.initializer):
            raise refusals.shape_with_constant(request)
        request = request.but(shape=TensorShape(request.shape), dtype=dtypes.as_dtype(request.dtype))
        if request.name in self._vars:
            return _shared(request, self._vars[request.name])
        if request.reuse is True:
            raise refusals.missing(request, self._vars)
        variable = self._vars[request.name] = create_variable(_for_creators(request, partition))
        if executing_eagerly() and self is default_store():  # only a chosen store keeps eager variables
            keys = [*(request.collections or [GraphKeys.GLOBAL_VARIABLES])]
            for key in [*keys, GraphKeys.TRAINABLE_VARIABLES] if request.settled().trainable else keys:
                if key != GraphKeys.GLOBAL_STEP:  # which every variable joins by itself
                    add_to_collection(key, variable)
        if request.regularizer:
            with colocate_with(variable), name_scope(f"{request.name}/Regularizer/"), init_scope():
                loss = request.regularizer(variable)
            if loss is not None and executing_eagerly():
                loss = _FreshLoss(request.regularizer, variable)
            if loss is not None:
                add_to_collection(GraphKeys.REGULARIZATION_LOSSES, loss)
        return variable

    def _partitioned(self, request: Request) -> PartitionedVariable:
        name, shape = request.name, TensorShape(request.shape)
        if name in self._vars:
            raise refusals.whole_already(request, self._vars[name])
        if isinstance(request.initializer, Tensor):
            shape = shape.merge_with(request.initializer.shape)
        request = request.but(shape=shape, dtype=dtypes.as_dtype(request.dtype))
        partitions = () if request.partitioner is None else ask_partitioner(request)
        if name in self._partitioned_vars:
            found = _shared(request, self._partitioned_vars[name])
            if partitions and list(partitions) != list(found._get_partitions()):
                raise refusals.mismatch(found, name, "partitions", partitions, found._get_partitions())
            for part in found:
                _note_sharing(part)
            return found
        if request.reuse is True:
            raise refusals.missing(request, self._partitioned_vars)
        pieces = cut(request.shape.as_list(), partitions)
        taken = [f"{name}/part_{index}" in self._vars for index in (0, len(pieces) - 1, len(pieces))]
        if taken[0] and taken != [True, True, False]:
            raise refusals.other_parts(request, len(pieces))
        parts = [self._part(request, index, *piece) for index, piece in enumerate(pieces)]
        dtype = parts[0].dtype.base_dtype if _is_constant(request.initializer) else request.dtype
        whole = self._partitioned_vars[name] = PartitionedVariable(name, shape, dtype, parts, partitions)
        return whole

    def _part(self, whole: Request, index: int, offset: list[int], shape: list[int]) -> Any:
        full_shape = whole.shape.as_list()
        request = whole.but(name=f"{whole.name}/part_{index}", shape=shape)
        with name_scope(f"{request.name}/PartitionedInitializer"):
            if _is_constant(whole.initializer):
                dtype = None if isinstance(whole.initializer, Tensor) else whole.dtype
                value = ops.slice(convert_to_tensor(whole.initializer, dtype), offset, shape)
                request = request.but(initializer=value, shape=None, dtype=value.dtype.base_dtype)
        with name_scope(None):
            part = self._whole(request, PartitionInfo(full_shape, offset))
        part._set_save_slice_info(SaveSliceInfo(whole.name, full_shape, offset, shape))
        return part


class _Chosen(threading.local):
    store: VariableStore | None = None


def default_store() -> VariableStore:
    """The store of the default graph, which all threads share. Eagerly, none is kept unless one is chosen."""
    graph = get_default_graph()
    if (chosen := graph.extension(_Chosen).store) is not None:
        return chosen
    if graph.executes_eagerly:
        return VariableStore()
    return graph.private_collection(GraphKeys._VARSTORE_KEY, VariableStore)


@contextlib.contextmanager
def with_variable_store(store: VariableStore) -> Iterator[None]:
    chosen = get_default_graph().extension(_Chosen)
    before, chosen.store = chosen.store, store
    try:
        yield
    finally:
        chosen.store = before


class EagerVariableStore:
    """Keeps what `get_variable` makes inside `as_default()`, so that eager code can share by name."""

    def __init__(self, store: VariableStore | None = None) -> None:
        self._store = store or VariableStore()

    def as_default(self) -> contextlib.AbstractContextManager[None]:
        return with_variable_store(self._store)

    def variables(self) -> list[Any]:
        """The variables, sorted by name."""
        return sorted(self._store._vars.values(), key=lambda variable: variable.name)

    def trainable_variables(self) -> list[Any]:
        return [variable for variable in self.variables() if variable.trainable]

    def non_trainable_variables(self) -> list[Any]:
        return [variable for variable in self.variables() if not variable.trainable]

    def copy(self) -> EagerVariableStore:
        """A store with new variables of the same names and values."""
        other = EagerVariableStore()
        for name, variable in self._store._vars.items():
            other._store._vars[name] = ResourceVariable(variable.value(), variable.trainable, name=f"{name}/")
        return other


class _FreshLoss:
    """An eager variable's regularization loss, computed anew whenever it is used as a tensor."""

    def __init__(self, regularizer: Function, variable: Any) -> None:
        self._regularizer, self._variable = regularizer, variable

    def _to_tensor(self, dtype: Any, name: str | None, as_ref: bool) -> Tensor:
        return convert_to_tensor(self._regularizer(self._variable), dtype)


def _accepts(function: Function, keyword: str) -> bool:
    parameters = inspect.signature(function).parameters
    return keyword in parameters or any(each.kind is each.VAR_KEYWORD for each in parameters.values())


def _is_constant(initializer: Any) -> bool:
    return initializer is not None and not callable(initializer)


def _note_sharing(variable: Any) -> None:
    getattr(variable, "shared_at", []).append(asking_line())  # a creator may have returned anything


def _shared(request: Request, variable: Any) -> Any:
    if request.reuse is False:
        raise refusals.duplicate(request, variable)
    if not request.shape.is_compatible_with(variable.get_shape()):
        raise refusals.mismatch(variable, request.name, "shape", request.shape, variable.get_shape())
    if not request.dtype.is_compatible_with(variable.dtype):
        raise refusals.mismatch(variable, request.name, "dtype", request.dtype.name, variable.dtype.name)
    _note_sharing(variable)
    return variable


def _for_creators(request: Request, partition: PartitionInfo | None) -> Request:
    """Turn an initializer and a shape into the initial value that `tf.Variable` would be given."""
    initializer = _default_initializer(request) if request.initializer is None else request.initializer
    if isinstance(initializer, type):
        initializer = initializer()
    value, dtype = initializer, None
    if callable(initializer) and request.shape.is_fully_defined():
        dtype = request.dtype.base_dtype

        def value() -> Any:
            return initializer(request.shape.as_list(), dtype=request.dtype, partition_info=partition)

    elif callable(initializer) and _needs_arguments(initializer):
        raise refusals.unknown_shape(request)
    use_resource = resource_variables_enabled() if request.use_resource is None else request.use_resource
    return request.but(initial_value=value, dtype=dtype, shape=None, use_resource=use_resource)


def _default_initializer(request: Request) -> Function:
    dtype = request.dtype
    if dtype.is_floating:
        return initializers.GlorotUniform()
    if dtype.is_integer or dtype.is_bool or dtype == dtypes.string:
        return initializers.Zeros()
    raise ValueError(
        f"An initializer for variable {request.name} of {dtype!r} is required: that type has no default."
    )


def _needs_arguments(function: Function) -> bool:
    parameters = inspect.signature(function).parameters.values()
    return any(each.default is each.empty and each.kind is each.POSITIONAL_OR_KEYWORD for each in parameters)
