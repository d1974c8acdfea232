"""Whole files as string tensors."""

from __future__ import annotations

import os

import numpy as np

from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op
from evergraph.ops.core import Effect, define_op, with_rank
from evergraph.platform import gfile


def _scalar_operands(op: Operation) -> list[Dims]:
    for operand in op.inputs:
        with_rank(operand.dims, 0)
    return [()] * len(op.outputs)


@define_op("ReadFile", shape=_scalar_operands, gradient=None, effects=Effect.READS)
def _read_file_kernel(filename: bytes) -> np.ndarray:
    return np.array(gfile.read_file_to_string(filename, binary_mode=True), object)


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
