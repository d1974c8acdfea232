"""Circular convolutions in one to three dimensions, as operators given by their spectra."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from evergraph import ops
from evergraph.graph import Operation, Tensor, TensorLike, TensorShape, convert_to_tensor, dtypes
from evergraph.ops.linalg.operators.assembled import SpectralOperator, as_part, size_of
from evergraph.ops.linalg.operators.base import Hint, Hints, LinearOperator


class _Circulant(SpectralOperator):
    block_depth: ClassVar[int]

    def __init__(
        self,
        spectrum: TensorLike,
        input_output_dtype: Any = dtypes.complex64,
        is_non_singular: Hint = None,
        is_self_adjoint: Hint = None,
        is_positive_definite: Hint = None,
        is_square: Hint = True,
        name: str | None = None,
    ) -> None:
        spectrum = convert_to_tensor(spectrum, name="spectrum")
        self.spectrum = spectrum = as_part(spectrum, "spectrum", self.block_depth)
        is_real = None if spectrum.dtype.is_complex else True
        hints = Hints(is_non_singular, is_self_adjoint, is_positive_definite, is_square)
        hints = hints.implying(
            f"A circulant of {spectrum.dtype.name} spectrum", square=True, self_adjoint=is_real
        )
        self._sizes = [size_of(spectrum, axis) for axis in range(-self.block_depth, 0)]
        side = math.prod(self._sizes)
        parts = [(spectrum, self.block_depth)]
        super().__init__(parts, side, side, hints, name or type(self).__name__, input_output_dtype)

    @property
    def block_shape(self) -> TensorShape:
        return self.spectrum.shape[-self.block_depth :]

    def block_shape_tensor(self) -> Tensor:
        """The sizes of the axes that are convolved."""
        return ops.stack(self._sizes)

    def _complex(self, x: Tensor) -> Tensor:
        return ops.cast(x, dtypes.complex128 if self.dtype.real_dtype == dtypes.float64 else dtypes.complex64)

    def _transform(self, x: Tensor, inverse: bool = False) -> Tensor:
        signal = ops.signal
        transforms = [(signal.fft, signal.ifft), (signal.fft2d, signal.ifft2d), (signal.fft3d, signal.ifft3d)]
        return transforms[self.block_depth - 1][inverse](self._complex(x))

    def _flat(self, blocks: Tensor) -> Tensor:
        return ops.reshape(blocks, ops.concat([ops.shape(blocks)[: -self.block_depth], [self._rows]], 0))

    def _filter(self, combine: Callable[[Tensor, Tensor], Tensor], x: Tensor, adjoint: bool) -> Tensor:
        signals = ops.matrix_transpose(x)
        blocks = ops.reshape(signals, ops.concat([ops.shape(signals)[:-1], self._sizes], 0))
        gains = ops.expand_dims(self._complex(self.spectrum), -self.block_depth - 1)
        filtered = self._transform(
            combine(self._transform(blocks), ops.conj(gains) if adjoint else gains), True
        )
        return ops.cast(ops.matrix_transpose(self._flat(filtered)), self.dtype)

    def convolution_kernel(self, name: str = "convolution_kernel") -> Tensor:
        """The inverse Fourier transform of the spectrum."""
        with self._scope(name):
            return ops.cast(self._transform(self.spectrum, True), self.dtype)

    def assert_hermitian_spectrum(self, name: str = "assert_hermitian_spectrum") -> Operation:
        """An op that fails unless the kernel is real, up to rounding."""
        with self._scope(name):
            stray = ops.abs(ops.imag(self._transform(self.spectrum, True)))
            noise = np.finfo(stray.dtype.as_numpy_dtype).eps * ops.cast(self._rows, stray.dtype)
            return ops.assert_less(stray, noise, message="Spectrum was not Hermitian")

    def _apply(self, x: Tensor, adjoint: bool) -> Tensor:
        return self._filter(ops.multiply, x, adjoint)

    def _apply_inverse(self, x: Tensor, adjoint: bool) -> Tensor:
        return self._filter(ops.realdiv, x, adjoint)

    def _eigenvalues(self) -> Tensor:
        return self._flat(self.spectrum)

    def _trace(self) -> Tensor:
        return ops.cast(ops.reduce_sum(self._eigenvalues(), -1), self.dtype)

    def _adjoint(self) -> LinearOperator:
        return type(self)(ops.conj(self.spectrum), self.dtype, *self._hints)

    def _inverse(self) -> LinearOperator:
        return type(self)(1 / self.spectrum, self.dtype, *self._hints)

    def _assert_positive_definite(self) -> Operation:
        return ops.assert_positive(
            ops.real(self.spectrum), message="Not positive definite: see the spectrum."
        )

    def _assert_self_adjoint(self) -> Operation:
        imaginary = ops.imag(self.spectrum)
        return ops.assert_equal(
            imaginary, ops.zeros_like(imaginary), message="Not self-adjoint: see the spectrum."
        )


class LinearOperatorCirculant(_Circulant):
    """Circular convolution of vectors."""

    block_depth = 1


class LinearOperatorCirculant2D(_Circulant):
    """Circular convolution of flattened images."""

    block_depth = 2


class LinearOperatorCirculant3D(_Circulant):
    """Circular convolution of flattened volumes."""

    block_depth = 3
