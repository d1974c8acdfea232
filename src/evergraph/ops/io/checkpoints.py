"""The ops that save and restore tensors.

The kernels import the formats when they first run, which keeps protobuf out of `import evergraph.tf`.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from evergraph import errors
from evergraph.graph import (
    Dims,
    DType,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    dtypes,
    merge_dims,
    static_value,
)
from evergraph.ops.core import (
    PURE,
    UNDEFINED,
    Effect,
    KernelContext,
    Value,
    define_op,
    no_outputs,
    require,
    scalar_shape,
    to_numpy,
    to_torch,
)

if TYPE_CHECKING:
    from evergraph.formats.checkpoint import Piece, Reader, StoredTensor


def texts(strings: Any) -> list[str]:
    return [string.decode() for string in np.asarray(strings, object).flat]


# Saving


def _pieces(op: Operation, names: np.ndarray, specs: list[str], values: list[Value]) -> list[Piece]:
    from evergraph.formats.checkpoint import Piece

    counts = (names.size, len(specs), len(values))
    require(len(set(counts)) == 1, "Expected a name and a slice for each tensor, got {}, {} and {}", *counts)
    types = [tensor.dtype.base_dtype for tensor in op.inputs[-len(values) :]]
    if {dtypes.resource, dtypes.variant} & set(types):
        raise errors.UnimplementedError.of("Tensors of the types resource and variant cannot be saved.")
    return [
        Piece(name, dtype.as_datatype_enum, to_numpy(_bits(value, dtype)), spec)
        for name, dtype, value, spec in zip(texts(names), types, values, specs)
    ]


def _bits(value: Value, dtype: DType) -> Value:
    return value.view(torch.uint16) if dtype is dtypes.bfloat16 else value


@define_op("SaveV2", shape=no_outputs, gradient=None, effects=Effect.WRITES)
def _save_v2_kernel(
    prefix: bytes, names: np.ndarray, specs: np.ndarray, values: list[Value], *, context: KernelContext
) -> None:
    from evergraph.formats.checkpoint import write_bundle

    write_bundle(os.fsdecode(prefix), _pieces(context.op, names, texts(specs), values))


@define_op("SaveSlices", shape=no_outputs, gradient=None, effects=Effect.WRITES)
def _save_slices_kernel(
    path: bytes, names: np.ndarray, specs: np.ndarray, values: list[Value], *, context: KernelContext
) -> None:
    from evergraph.formats.checkpoint import write_version1

    write_version1(os.fsdecode(path), _pieces(context.op, names, texts(specs), values))


@define_op("Save", shape=no_outputs, gradient=None, effects=Effect.WRITES)
def _save_kernel(path: bytes, names: np.ndarray, values: list[Value], *, context: KernelContext) -> None:
    _save_slices_kernel(path, names, np.full(names.size, b"", object), values, context=context)


@define_op("MergeV2Checkpoints", shape=no_outputs, gradient=UNDEFINED, effects=Effect.WRITES)
def _merge_kernel(prefixes: np.ndarray, destination: bytes, *, delete_old_dirs: bool) -> None:
    from evergraph.formats.checkpoint import merge_bundles

    sources = [os.fsdecode(prefix) for prefix in prefixes.flat]
    merge_bundles(sources, os.fsdecode(destination))
    for source in sources if delete_old_dirs else ():
        with contextlib.suppress(OSError):  # It holds other files too.
            os.rmdir(os.path.dirname(source).removeprefix("file://"))


@define_op("ShardedFilename", shape=scalar_shape, gradient=None, effects=PURE)
def _sharded_filename_kernel(basename: bytes, shard: int, num_shards: int) -> np.ndarray:
    return np.array(b"%s-%05d-of-%05d" % (basename, shard, num_shards), object)


@define_op("ShardedFilespec", shape=scalar_shape, gradient=None, effects=PURE)
def _sharded_filespec_kernel(basename: bytes, num_shards: int) -> np.ndarray:
    return np.array(b"%s-?????-of-%05d" % (basename, num_shards), object)


# Restoring


def dtype_mismatch(key: str, dtype: DType, stored: StoredTensor) -> str:
    from evergraph.formats.checkpoint import dtype_name

    wanted, found = (dtype_name(number)[3:].lower() for number in (dtype.as_datatype_enum, stored.dtype))
    return f"tensor_name = {key}; expected dtype {wanted} does not equal original dtype {found}."


def from_stored(array: np.ndarray, dtype: DType) -> Value:
    """The value of an array in its storage type, over the same memory."""
    if dtype is dtypes.string:
        return array
    return to_torch(array).view(torch.bfloat16) if dtype is dtypes.bfloat16 else to_torch(array)


def _restored(reader: Reader, key: str, spec: str, dtype: DType, device: torch.device) -> Value:
    """A verified tensor. A large one stays in the file until its use, so all can precede any write."""
    stored = reader.find(key)
    if stored.dtype != dtype.as_datatype_enum:
        raise errors.InvalidArgumentError.of(f"{reader.path}: {dtype_mismatch(key, dtype, stored)}")
    value = from_stored(reader.read(key, spec, mapped=True), dtype)
    return value if dtype is dtypes.string else value.to(device)


def _restore_shape(op: Operation) -> list[Dims]:
    """Only a slice's shape can be known."""
    specs = static_value(op.inputs[2]) if len(op.inputs) > 2 else None
    if op.type == "RestoreV2":
        merge_dims(op.inputs[1].dims, op.inputs[2].dims)
    if specs is None:
        return [None] * len(op.outputs)
    if len(texts(specs)) != len(op.outputs):
        raise ValueError(
            f"The number of shape_and_slice ({len(texts(specs))}) doesn't match the tensor outputs."
        )
    return [_slice_dims(spec) if spec else None for spec in texts(specs)]


def _slice_dims(spec: str) -> Dims:
    from evergraph.formats.checkpoint import parse_slice_spec, region_shape

    try:
        shape, region = parse_slice_spec(spec)
    except errors.InvalidArgumentError as error:
        raise ValueError(error.message) from None
    return region_shape(region, shape)


@define_op("RestoreV2", shape=_restore_shape, gradient=None, effects=Effect.READS)
def _restore_v2_kernel(
    prefix: bytes, names: np.ndarray, specs: np.ndarray, *, dtypes: list[DType], device: torch.device
) -> list[Value]:
    from evergraph.formats.checkpoint import open_checkpoint

    counts = (names.size, specs.size, len(dtypes))
    require(len(set(counts)) == 1, "Expected a name and a slice for each dtype, got {}, {} and {}", *counts)
    reader = open_checkpoint(prefix)
    return [_restored(reader, *wanted, device) for wanted in zip(texts(names), texts(specs), dtypes)]


def restore_v2(
    prefix: TensorLike,
    tensor_names: TensorLike,
    shape_and_slices: TensorLike,
    dtypes: Sequence[DType],
    name: str | None = None,
) -> list[Tensor]:
    """Tensors from a checkpoint of either version. An empty slice text means the whole tensor."""
    return apply_op("RestoreV2", [prefix, tensor_names, shape_and_slices], name, dtypes=dtypes)


@define_op("RestoreSlice", shape=_restore_shape, gradient=None, effects=Effect.READS)
def _restore_slice_kernel(
    pattern: bytes, name: bytes, spec: bytes, *, dt: DType, device: torch.device
) -> Value:
    from evergraph.formats.checkpoint import open_checkpoint

    return _restored(open_checkpoint(pattern), name.decode(), spec.decode(), dt, device)


@define_op("Restore", shape=_restore_shape, gradient=None, effects=Effect.READS)
def _restore_kernel(pattern: bytes, name: bytes, *, dt: DType, device: torch.device) -> Value:
    return _restore_slice_kernel(pattern, name, b"", dt=dt, device=device)
