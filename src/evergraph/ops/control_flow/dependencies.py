"""Ordering by control edges: `group`, `tuple` and `with_dependencies`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import (
    IndexedSlices,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    colocate_with,
    control_dependencies,
    convert_to_tensor,
    convert_to_tensor_or_indexed_slices,
    device,
    executing_eagerly,
    name_scope,
    nest,
)
from evergraph.ops.control_flow.contexts import is_ref


def group(*inputs: Any, name: str | None = None, **unknown: Any) -> Operation:
    """An op that is done when all of `inputs` are. They may be nested."""
    if unknown:
        raise ValueError(f"Unknown keyword arguments: {', '.join(unknown)}. tf.group takes only `name`.")
    if executing_eagerly():
        return ops.no_op()
    members = nest.flatten(inputs)
    by_device: dict[str, list[Any]] = {}
    for member in members:
        if not _is_in_a_graph(member):
            raise TypeError(f"tf.group() expected Tensor arguments or operations, not {member!r}.")
        by_device.setdefault(member.device or "", []).append(member)
    with name_scope(name, "group_deps", members) as scope:
        if len(by_device) == 1:
            return _no_op_after(members, next(iter(by_device)), scope)
        parts = [_no_op_after(by_device[place], place) for place in sorted(by_device)]
        return _no_op_after(parts, "", scope)


def _no_op_after(members: Sequence[Any], place: str, name: str | None = None) -> Operation:
    with control_dependencies(members):
        if not place:
            return ops.no_op(name=name)
        with device(place):
            return ops.no_op(name=name)


def with_dependencies(dependencies: Iterable[Any], output_tensor: TensorLike, name: str | None = None) -> Any:
    """`output_tensor`, available only after `dependencies` have run."""
    dependencies = list(dependencies)
    with (
        name_scope(name, "control_dependency", [*dependencies, output_tensor]) as scope,
        control_dependencies(dependencies),
    ):
        value = convert_to_tensor_or_indexed_slices(output_tensor)
        if isinstance(value, IndexedSlices):
            return IndexedSlices(_pass_on(value.values, scope), value.indices, value.dense_shape)
        return _pass_on(value, scope)


def _pass_on(tensor: Tensor, name: str) -> Tensor:
    with colocate_with(tensor):
        return apply_op("RefIdentity" if is_ref(tensor) else "Identity", [tensor], name=name)


def gated_tuple(
    tensors: Sequence[Any], name: str | None = None, control_inputs: Iterable[Any] | None = None
) -> list[Any]:
    """The same tensors, none available until all are computed and `control_inputs` have run."""
    if executing_eagerly():
        return list(tensors)
    with name_scope(name, "tuple", tensors):
        members = [t if t is None or _is_in_a_graph(t) else convert_to_tensor(t) for t in tensors]
        gating = [_producer(member) for member in members if member is not None]
        for extra in control_inputs or ():
            if not isinstance(extra, Operation | Tensor):
                raise TypeError(f"Control input must be Operation or Tensor: {extra!r}")
            gating.append(_producer(extra))
        if not gating:
            raise ValueError(f"Must have at least one Tensor: {tensors}")
        gate = group(*sorted(gating, key=lambda op: op._id))
        return [None if member is None else _after(gate, member) for member in members]


def _is_in_a_graph(member: Any) -> bool:
    # NumPy's arrays have a device too.
    return hasattr(member, "device") and not hasattr(member, "to_device")


def _producer(member: Any) -> Operation:
    return member if isinstance(member, Operation) else member.op


def _after(gate: Operation, member: Any) -> Any:
    if not isinstance(member, Operation):
        return with_dependencies([gate], member)
    with control_dependencies([gate]):
        return group(member)
