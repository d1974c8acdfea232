"""Whole files as string tensors."""

from __future__ import annotations

import os

import numpy as np

from evergraph.graph import Dims, DType, Operation, Tensor, TensorLike, apply_op, dtypes
from evergraph.ops.core import Effect, define_op, element_count, require, with_rank
from evergraph.platform import gfile


def _scalar_operands(op: Operation) -> list[Dims]:
    for operand in op.inputs:
        with_rank(operand.dims, 0)
    return [()] * len(op.outputs)


@define_op("ReadFile", shape=_scalar_operands, gradient=None, effects=Effect.READS)
def _read_file_kernel(filename: bytes) -> np.ndarray:
    return np.array(gfile.read_file_to_string(filename, binary_mode=True), object)


@define_op("ImmutableConst", shape=lambda op: op.attrs["shape"], gradient=None, effects=Effect.READS)
def _immutable_kernel(*, dtype: DType, shape: Dims, memory_region_name: str) -> np.ndarray:
    content, count = gfile.read_file_to_string(memory_region_name, binary_mode=True), element_count(shape)
    is_plain = not dtype.numpy.hasobject and dtype is not dtypes.bfloat16
    require(
        is_plain and count is not None, "ImmutableConst needs a whole shape, and cannot be {}", dtype.name
    )
    require(len(content) >= (count or 0) * dtype.size, "The file {} is too short", memory_region_name)
    return np.frombuffer(content, dtype.numpy, count or 0).reshape(shape)  # type: ignore[arg-type]


def read_file(filename: TensorLike, name: str | None = None) -> Tensor:
    """The bytes of a file, read anew at each run."""
    return apply_op("ReadFile", [filename], name)


@define_op("WriteFile", shape=_scalar_operands, gradient=None, effects=Effect.WRITES)
def _write_file_kernel(filename: bytes, contents: bytes) -> None:
    gfile.makedirs(os.path.dirname(filename))
    gfile.write_string_to_file(filename, contents)


def write_file(filename: TensorLike, contents: TensorLike, name: str | None = None) -> Operation:
    """An op that writes a file, and makes its folders if need be."""
    return apply_op("WriteFile", [filename, contents], name)


def _matching_files_shape(op: Operation) -> Dims:
    if (op.inputs[0].rank or 0) > 1:
        raise ValueError(f"Shape must be at most rank 1 but is rank {op.inputs[0].rank}")
    return (None,)


@define_op("MatchingFiles", shape=_matching_files_shape, gradient=None, effects=Effect.READS)
def _matching_files_kernel(pattern: np.ndarray) -> np.ndarray:
    return np.array(sorted(map(os.fsencode, gfile.glob(pattern.flat))), object)


def matching_files(pattern: TensorLike, name: str | None = None) -> Tensor:
    """The paths that match one pattern or any of several, sorted."""
    return apply_op("MatchingFiles", [pattern], name)
