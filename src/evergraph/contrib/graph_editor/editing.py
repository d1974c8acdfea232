"""Copying parts of a graph, and changing the edges of ops that exist."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from evergraph import ops
from evergraph.contrib.graph_editor import selecting
from evergraph.contrib.graph_editor.selecting import make_list_of_op, make_list_of_t
from evergraph.graph import Graph, GraphKeys, Operation, Tensor, convert_to_tensor, nest


class SubGraphView:
    """Some ops, with the tensors that enter them and those that no op among them reads."""

    def __init__(self, inside_ops: Any = (), passthrough_ts: Any = ()) -> None:
        self.ops = make_list_of_op(inside_ops)
        read = dict.fromkeys(tensor for op in self.ops for tensor in op.inputs)
        made = dict.fromkeys(tensor for op in self.ops for tensor in op.outputs)
        self.passthroughs = [t for t in make_list_of_t(passthrough_ts) if t not in read and t not in made]
        self.inputs = [tensor for tensor in read if tensor not in made] + self.passthroughs
        self.outputs = [tensor for tensor in made if tensor not in read] + self.passthroughs
        members: list[Any] = [*self.ops, *self.passthroughs]
        self.graph = members[0].graph if members else None


def make_view(*args: Any, graph: Graph | None = None) -> SubGraphView:
    """A view of ops, tensors, and the ops that regular expressions match in `graph`."""
    if len(args) == 1 and isinstance(args[0], SubGraphView):
        return args[0]
    tensors = selecting.select_ts(*(each for each in args if isinstance(each, (Tensor, list, tuple))))
    return SubGraphView(selecting.select_ops(*args, graph=graph), tensors)


class TransformerInfo:
    """Which op or tensor of a copy stands for which original."""

    def __init__(self, copies: dict[Operation, Operation]) -> None:
        # Programs read these by their private names.
        self._transformed_ops = copies
        self._transformed_ts = {t: u for op, new in copies.items() for t, u in zip(op.outputs, new.outputs)}

    def _pairs(self) -> dict[Any, Any]:
        return {**self._transformed_ops, **self._transformed_ts}

    def transformed(self, original: Any, missing_fn: Any = None) -> Any:
        return _looked_up(self._pairs(), original, missing_fn)

    def original(self, transformed: Any, missing_fn: Any = None) -> Any:
        return _looked_up({new: old for old, new in self._pairs().items()}, transformed, missing_fn)


def _looked_up(table: dict[Any, Any], keys: Any, missing_fn: Any) -> Any:
    return nest.map_structure(
        lambda key: table[key] if key in table else missing_fn and missing_fn(key), keys
    )


def _as_prefix(scope: str) -> str:
    return scope.removesuffix("/") + "/" if scope else ""


def _bare_copy(op: Operation, graph: Graph, name: str) -> Operation:
    """A copy without edges. Those come later, since the ops of a loop have no order to copy them in."""
    dtypes = [tensor.dtype for tensor in op.outputs]
    new = Operation(graph, op.type, graph.unique_name(name), [], dict(op.attrs), dtypes)
    new.device, new.own_gradient = op.device, op.own_gradient
    for tensor, original in zip(new.outputs, op.outputs):
        tensor.dims, tensor.has_claimed_shape = original.dims, True
    # A colocation or a frame name would tie the copy to the original.
    new.attrs.pop("_class", None)
    if "frame_name" in new.attrs:
        new.attrs["frame_name"] += f"_copy_{graph.extension(_Copies).count}"
    graph.insert(new)
    return new


class _Copies:
    count = 0


def copy_with_input_replacements(
    sgv: Any,
    replacement_ts: Mapping[Any, Any],
    dst_graph: Graph | None = None,
    dst_scope: str = "",
    src_scope: str = "",
    reuse_dst_scope: bool = False,
) -> tuple[SubGraphView, TransformerInfo]:
    """Copy ops. Other inputs than those replaced are shared, or are placeholders in another graph."""
    view = make_view(sgv)
    graph = dst_graph or view.graph
    if graph is None:
        return view, TransformerInfo({})
    source = _as_prefix(src_scope)
    if strays := [op.name for op in view.ops if not op.name.startswith(source)]:
        raise ValueError(f"{strays[0]} does not belong to source scope: {source}.")
    if dst_scope and not reuse_dst_scope:
        dst_scope = graph.unique_name(dst_scope.removesuffix("/"))
    graph._check_not_finalized()
    graph.extension(_Copies).count += 1
    with graph.as_default():
        outer = {tensor: _outer_input(tensor, replacement_ts, graph) for tensor in view.inputs}
    originals = sorted(view.ops, key=lambda op: op._id)
    copies = {op: _bare_copy(op, graph, _as_prefix(dst_scope) + op.name[len(source) :]) for op in originals}
    info = TransformerInfo(copies)
    tensors = outer | info._transformed_ts
    for op, new in copies.items():
        for tensor in op.inputs:
            list.append(new.inputs, tensors[tensor])
            tensors[tensor]._consumers.append(new)
        awaited = (copies.get(each, each) for each in op.control_inputs)
        new.add_control_inputs(each for each in awaited if each.graph is graph)
    if view.graph is not None:
        _collect_copies(
            view.graph, graph, info._pairs(), lambda key: _as_prefix(dst_scope) + key.removeprefix(source)
        )
    return SubGraphView(copies.values()), info


def _collect_copies(
    source: Graph, graph: Graph, copies: Mapping[Any, Any], renamed: Callable[[str], str]
) -> None:
    """A copy joins its original's collections. Those that the program named move to the new scope."""
    for key in source.get_all_collection_keys():
        for item in list(source.get_collection_ref(key)):
            if isinstance(item, Tensor | Operation) and item in copies:
                graph.add_to_collection(
                    key if key in vars(GraphKeys).values() else renamed(key), copies[item]
                )


def _outer_input(tensor: Tensor, replacements: Mapping[Any, Any], graph: Graph) -> Tensor:
    if tensor in replacements:
        return graph.adopt(convert_to_tensor(replacements[tensor]))
    if tensor.graph is graph:
        return tensor
    return ops.placeholder(tensor.dtype, tensor.shape, f"geph__{tensor.op.name}_{tensor.value_index}")


def copy(
    sgv: Any,
    dst_graph: Graph | None = None,
    dst_scope: str = "",
    src_scope: str = "",
    reuse_dst_scope: bool = False,
) -> tuple[SubGraphView, TransformerInfo]:
    """Copy ops, and return the copies with a record of what became of each."""
    return copy_with_input_replacements(sgv, {}, dst_graph, dst_scope, src_scope, reuse_dst_scope)


def graph_replace(
    target_ts: Any,
    replacement_ts: Mapping[Any, Any],
    dst_scope: str = "",
    src_scope: str = "",
    reuse_dst_scope: bool = False,
) -> Any:
    """The targets as they would be if each key of `replacement_ts` were its value."""
    targets = nest.flatten(target_ts)
    edges = selecting.ControlOutputs(targets[0].graph)
    between = selecting.get_walks_intersection_ops(list(replacement_ts), targets, control_ios=edges)
    if not between:
        raise ValueError("Targets and replacements are not connected!")
    scopes = dst_scope, src_scope, reuse_dst_scope
    _, info = copy_with_input_replacements(between, replacement_ts, None, *scopes)
    return info.transformed(target_ts, lambda tensor: tensor)


def _redirect(pairs: Iterable[tuple[Tensor, Tensor]], can_modify: Any, cannot_modify: Any) -> int:
    """Make the readers of each second tensor read the first, and count the edges that changed."""
    allowed = None if can_modify is None else set(make_list_of_op(can_modify))
    barred = set(make_list_of_op(cannot_modify or ()))
    changes = []
    for new, old in pairs:
        if new.dtype.base_dtype != old.dtype.base_dtype or not new.shape.is_compatible_with(old.shape):
            raise ValueError(f"{new!r} cannot take the place of {old!r}: types or shapes are not compatible.")
        for op in dict.fromkeys(old.consumers()):
            if new is not old and op not in barred and (allowed is None or op in allowed):
                changes += [(op, index, new) for index, tensor in enumerate(op.inputs) if tensor is old]
    for op, index, new in changes:
        op.update_input(index, new)
    return len(changes)


def _paired(first: Any, second: Any) -> list[tuple[Tensor, Tensor]]:
    first, second = make_list_of_t(first), make_list_of_t(second)
    if len(first) != len(second):
        raise ValueError(f"ts0 and ts1 have different sizes: {len(first)} != {len(second)}")
    return list(zip(first, second))


def reroute_ts(ts0: Any, ts1: Any, can_modify: Any = None, cannot_modify: Any = None) -> int:
    """Make the readers of `ts1` read `ts0`."""
    return _redirect(_paired(ts0, ts1), can_modify, cannot_modify)


def swap_ts(ts0: Any, ts1: Any, can_modify: Any = None, cannot_modify: Any = None) -> int:
    """Exchange the readers of `ts0` and `ts1`."""
    pairs = _paired(ts0, ts1)
    return _redirect([*pairs, *((second, first) for first, second in pairs)], can_modify, cannot_modify)


def add_control_inputs(op: Operation, cops: Any) -> None:
    """Make `op` wait for `cops`."""
    cops = make_list_of_op(cops)
    if known := [each.name for each in cops if each in op.control_inputs]:
        raise ValueError(f"{known[0]} is already a control_input of {op.name}")
    op.add_control_inputs(cops)


def remove_control_inputs(op: Operation, cops: Any) -> None:
    """Stop `op` from waiting for `cops`."""
    cops = make_list_of_op(cops)
    if unknown := [each.name for each in cops if each not in op.control_inputs]:
        raise ValueError(f"{unknown[0]} is not a control_input of {op.name}")
    op.control_inputs = [each for each in op.control_inputs if each not in cops]
