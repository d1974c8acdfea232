"""Kernels whose convolutions keep the norm of their input, after Xiao et al. (2018)."""

from __future__ import annotations

from collections.abc import Sequence

from evergraph import ops
from evergraph.graph import DType, Tensor, dtypes
from evergraph.variables.initializers import Orthogonal, orthonormalized


def _random_basis(size: int, dtype: DType, seed: int | None) -> Tensor:
    return orthonormalized(ops.random_normal([size, size], dtype=dtype, seed=seed))


class _OrthogonalKernel(Orthogonal):
    _ranks: tuple[int, ...]

    def _sizes(self, shape: Sequence[int]) -> list[int]:
        sizes = [int(size) for size in shape]
        if len(sizes) not in self._ranks:
            raise ValueError(f"The tensor to initialize must have a rank in {self._ranks}, but is {sizes}.")
        if sizes[-2] > sizes[-1]:
            raise ValueError(f"In_filters cannot be greater than out_filters, but the shape is {sizes}.")
        return sizes


class ConvolutionDeltaOrthogonal(_OrthogonalKernel):
    """An orthogonal matrix times `gain` at the window's centre, and zeros around it."""

    _ranks = (3, 4, 5)

    def __call__(
        self, shape: Sequence[int], dtype: DType | None = None, partition_info: object = None
    ) -> Tensor:
        *window, inputs, outputs = sizes = self._sizes(shape)
        dtype = dtype or self.dtype
        matrix = _random_basis(outputs, dtype, self.seed)[:inputs, :] * ops.cast(self.gain, dtype)
        return ops.scatter_nd([[(size - 1) // 2 for size in window]], ops.expand_dims(matrix, 0), sizes)


class ConvolutionOrthogonal(_OrthogonalKernel):
    """A kernel that fills its window, which must be equally long on each axis.

    It grows from one orthogonal matrix. Each step moves a random subspace of the output channels one place
    along one axis, which changes no norm.
    """

    # Whether the subspace that is drawn moves, or its complement.
    _moves_drawn = False

    def _next_seed(self) -> int | None:
        seed = self.seed
        self.seed = seed and seed + 1
        return seed

    def _random_projection(self, size: int, dtype: DType) -> Tensor:
        basis = _random_basis(size, dtype, self._next_seed())
        chosen = ops.random_normal([size], dtype=dtypes.float32, seed=self._next_seed()) > 0
        return ops.matmul(basis * ops.cast(chosen, dtype), basis, transpose_b=True)

    def __call__(
        self, shape: Sequence[int], dtype: DType | None = None, partition_info: object = None
    ) -> Tensor:
        *window, inputs, outputs = sizes = self._sizes(shape)
        if len(set(window)) > 1:
            raise ValueError(f"Kernel sizes must be equal, but the shape is {sizes}.")
        dtype = dtype or self.dtype
        matrix = _random_basis(outputs, dtype, self._next_seed())[:inputs]
        kernel = ops.reshape(matrix, [1] * len(window) + [inputs, outputs])
        for axis in list(range(len(window))) * (window[0] - 1):
            drawn = ops.tensordot(kernel, self._random_projection(outputs, dtype), 1)
            parts = (kernel - drawn, drawn) if self._moves_drawn else (drawn, kernel - drawn)
            staying, moved = (
                ops.pad(part, [margin if each == axis else [0, 0] for each in range(len(sizes))])
                for part, margin in zip(parts, ([0, 1], [1, 0]))
            )
            kernel = staying + moved
        return kernel * ops.cast(self.gain, dtype)


class ConvolutionOrthogonal1D(ConvolutionOrthogonal):
    """For kernels of shape [size, inputs, outputs]."""

    _ranks = (3,)


class ConvolutionOrthogonal2D(ConvolutionOrthogonal):
    """For kernels of shape [size, size, inputs, outputs]."""

    _ranks = (4,)


class ConvolutionOrthogonal3D(ConvolutionOrthogonal):
    """For kernels of shape [size, size, size, inputs, outputs]."""

    _ranks, _moves_drawn = (5,), True
