"""Comparing what a restore op will read with what a checkpoint holds, before any variable changes."""

from __future__ import annotations

import difflib
import logging
import math
from collections.abc import Iterator
from typing import NamedTuple

from evergraph import errors
from evergraph.formats.checkpoint import Reader, StoredTensor, parse_slice_spec
from evergraph.graph import Dims, DType, Operation, Tensor, TensorShape, static_value
from evergraph.graph.walks import ancestors
from evergraph.ops.io.checkpoints import dtype_mismatch, texts

_READERS = ("RestoreV2", "RestoreSlice", "Restore")
_MOST_CANDIDATES = 3
# Ranking takes time for each pair of names, and nobody reads this far.
_MOST_RANKED = 100


class Need(NamedTuple):
    """One tensor that a restore op reads."""

    key: str
    spec: str
    dtype: DType
    dims: Dims  # The variable's, or for a part those of the whole.
    use: str  # The type of the op that takes the value, if that op cares about the shape.
    source: Operation


def needs_of(restore_op: Operation, path: Tensor) -> list[Need]:
    """What `restore_op` reads from `path`. It comes from the graph, so that imported savers have it too."""
    members = set(ancestors([restore_op]))
    takers = {tensor: op for op in members for tensor in op.inputs}
    needs = []
    for op in members:
        if op.type in _READERS and op.inputs[0] is path:
            keys, *specs = (static_value(tensor) for tensor in op.inputs[1:])
            if keys is not None and all(spec is not None for spec in specs):
                for tensor, key, spec in zip(op.outputs, texts(keys), texts(specs[0]) if specs else [""]):
                    dims, use = (
                        (parse_slice_spec(spec)[0], "Assign") if spec else _destination(tensor, takers)
                    )
                    needs.append(Need(key, spec, tensor.dtype, dims, use, op))
    return sorted(needs, key=lambda need: need.key)


def _destination(tensor: Tensor, takers: dict[Tensor, Operation]) -> tuple[Dims, str]:
    while (op := takers.get(tensor)) is not None and op.type in ("Identity", "Cast"):
        tensor = op.outputs[0]
    if op is None:
        return None, ""
    if op.type == "Reshape":
        return op.outputs[0].dims, op.type
    if op.type == "Assign" and op.attrs["validate_shape"]:
        return op.inputs[0].dims, op.type
    if op.type == "AssignVariableOp":
        return op.inputs[0].op.attrs.get("shape"), op.type
    return None, ""


def check_needs(needs: list[Need], reader: Reader) -> None:
    """Raise one error that lists every missing and every mismatched key."""
    wanted = {need.key: need for need in needs}
    spare = {key: tensor for key, tensor in reader.tensors.items() if key not in wanted}
    missing: list[str] = []
    mismatched: list[str] = []
    for key, need in wanted.items():
        if key not in reader.tensors:
            hint = _candidates(need, spare) if len(missing) < _MOST_RANKED else ""
            missing.append(
                f"Key {key} not found in checkpoint ({need.dtype.name} {_shown(need.dims)}).{hint}"
            )
        else:
            mismatched += [line + _candidates(need, spare) for line in _mismatch(need, reader.tensors[key])]
    if missing or mismatched:
        kind = errors.NotFoundError if missing else errors.InvalidArgumentError
        causes = ["a Variable name or other graph key that is missing from the checkpoint"] * bool(missing)
        causes += ["a mismatch between the current graph and the graph from the checkpoint"] * bool(
            mismatched
        )
        raise kind.of(
            f"Restoring from checkpoint failed for {reader.path}, and no variable was changed. There is "
            f"{', and '.join(causes)}:\n  " + "\n  ".join(missing + mismatched) + "\n"
            "Give Saver a var_list: a list to restore only some variables, or {key: variable} for other keys."
        )
    # One op verifies all its tensors before any is assigned. With several, damage could be met too late.
    if len({need.source for need in needs}) > 1:
        for need in needs:
            reader.read(need.key, need.spec, mapped=True)


def _shown(dims: Dims) -> str:
    return (
        "of any shape"
        if dims is None
        else f"[{','.join('?' if size is None else str(size) for size in dims)}]"
    )


def _fits(need: Need, stored: StoredTensor) -> bool:
    shape = TensorShape(need.dims)
    if need.use == "Reshape":
        return shape.num_elements() in (None, math.prod(stored.shape))
    return shape.is_compatible_with(stored.shape)


def _mismatch(need: Need, stored: StoredTensor) -> Iterator[str]:
    shapes = f"lhs shape= {_shown(need.dims)} rhs shape= {_shown(stored.shape)}"
    if stored.dtype != need.dtype.as_datatype_enum:
        yield dtype_mismatch(need.key, need.dtype, stored)
    elif _fits(need, stored):
        return
    elif need.use == "AssignVariableOp":
        # 1.15 lets a resource variable take on the stored shape.
        logging.getLogger("tensorflow").warning("Restoring %s changes its shape: %s", need.key, shapes)
    elif need.use == "Reshape":
        yield f"{need.key}: Input to reshape is a tensor with {math.prod(stored.shape)} values. {shapes}."
    elif need.spec:
        yield f"{need.key}: shape in shape_and_slice spec does not match the shape stored. {shapes}."
    else:
        yield f"{need.key}: Assign requires shapes of both tensors to match. {shapes}."


def _candidates(need: Need, spare: dict[str, StoredTensor]) -> str:
    alike = [
        key
        for key, stored in spare.items()
        if stored.dtype == need.dtype.as_datatype_enum and _fits(need, stored)
    ]
    closest = difflib.get_close_matches(need.key, alike, _MOST_CANDIDATES, cutoff=0)
    return f" Unused keys of that shape: {', '.join(closest)}" if closest else ""
