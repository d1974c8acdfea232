"""Affine maps of vectors."""

from __future__ import annotations

from evergraph import ops
from evergraph.contrib.distributions.bijectors.bijector import Bijector
from evergraph.contrib.distributions.bijectors.elementwise import zero_log_det
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, name_scope
from evergraph.ops.linalg import (
    LinearOperator,
    LinearOperatorDiag,
    LinearOperatorLowerTriangular,
    LinearOperatorLowRankUpdate,
)


def vector_size(vectors: Tensor, axis: int = -1) -> int | Tensor:
    """The size of an axis, as an int where that is known already."""
    size = None if vectors.dims is None else vectors.dims[axis]
    return ops.shape(vectors)[axis] if size is None else size


def scale_operator(
    like: Tensor | None,
    validate_args: bool,
    multiplier: TensorLike = None,
    diag: TensorLike = None,
    tril: TensorLike = None,
    factor: TensorLike = None,
    factor_diag: TensorLike = None,
) -> LinearOperator:
    """`multiplier * I + diag + tril + factor @ factor_diag @ factor.T`.

    Without any of the first three, they count as `I`. The vectors `like` give the size if nothing else does.
    """
    dtype = None if like is None else like.dtype.base_dtype
    multiplier, diag, tril, factor, factor_diag = (
        None if each is None else convert_to_tensor(each, preferred_dtype=dtype)
        for each in (multiplier, diag, tril, factor, factor_diag)
    )
    on_diagonal = [
        each for each in (diag, None if multiplier is None else multiplier[..., None]) if each is not None
    ]
    scale: LinearOperator
    if tril is not None:
        if on_diagonal:
            tril += ops.matrix_diag(sum(on_diagonal, ops.zeros_like(ops.matrix_diag_part(tril))))
        scale = LinearOperatorLowerTriangular(tril, is_non_singular=True)
    else:
        if diag is None:
            sized, axis = (like, -1) if factor is None else (factor, -2)
            if sized is None:
                raise ValueError(
                    "Cannot infer `event_shape` unless `loc` or a scale with a shape is specified."
                )
            ones = ops.ones([vector_size(sized, axis)], sized.dtype.base_dtype)
            on_diagonal = [ones * on_diagonal[0] if on_diagonal else ones]
        scale = LinearOperatorDiag(sum(on_diagonal[1:], on_diagonal[0]), is_non_singular=True)
    if validate_args:
        diagonal = ops.with_dependencies([scale.assert_non_singular()], scale.diag_part())
        scale = (
            LinearOperatorDiag(diagonal, is_non_singular=True)
            if tril is None
            else LinearOperatorLowerTriangular(ops.matrix_set_diag(tril, diagonal), is_non_singular=True)
        )
    if factor is None:
        return scale
    return LinearOperatorLowRankUpdate(scale, factor, factor_diag, is_non_singular=True, is_square=True)


class AffineLinearOperator(Bijector):
    """`y = scale @ x + shift`, for a LinearOperator `scale`."""

    def __init__(
        self,
        shift: TensorLike = None,
        scale: LinearOperator | None = None,
        validate_args: bool = False,
        name: str = "affine_linear_operator",
    ) -> None:
        self.shift = None if shift is None else convert_to_tensor(shift, name="shift")
        if scale is not None and not isinstance(scale, LinearOperator):
            raise TypeError(f"scale is not an instance of tf.LinearOperator: {scale}")
        if validate_args and scale is not None and not scale.is_non_singular:
            raise ValueError("Scale matrix must be non-singular.")
        kinds = {each.dtype.base_dtype for each in (self.shift, scale) if each is not None}
        if len(kinds) > 1:
            raise TypeError(f"shift.dtype is incompatible with scale.dtype: {kinds}")
        self._operator = scale
        super().__init__(None, True, validate_args, next(iter(kinds), None), 1, name=name)

    @property
    def scale(self) -> LinearOperator | Tensor | None:
        return self._operator

    def _scaled(self, x: Tensor) -> Tensor:
        return x if self._operator is None else self._operator.matvec(x)

    def _unscaled(self, y: Tensor) -> Tensor:
        return y if self._operator is None else self._operator.solvevec(y)

    def _forward(self, x: Tensor) -> Tensor:
        return self._scaled(x) if self.shift is None else self._scaled(x) + self.shift

    def _inverse(self, y: Tensor) -> Tensor:
        return self._unscaled(y if self.shift is None else y - self.shift)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return zero_log_det(x) if self._operator is None else self._operator.log_abs_determinant()


class Affine(AffineLinearOperator):
    """`y = scale @ x + shift`, where the scale is the sum of the parts that are given."""

    def __init__(
        self,
        shift: TensorLike = None,
        scale_identity_multiplier: TensorLike = None,
        scale_diag: TensorLike = None,
        scale_tril: TensorLike = None,
        scale_perturb_factor: TensorLike = None,
        scale_perturb_diag: TensorLike = None,
        validate_args: bool = False,
        name: str = "affine",
    ) -> None:
        if scale_perturb_diag is not None and scale_perturb_factor is None:
            raise ValueError("When scale_perturb_diag is specified, scale_perturb_factor must be specified.")
        parts = [scale_diag, scale_tril, scale_perturb_factor, scale_perturb_diag]
        self._multiplier: Tensor | None = None
        with name_scope(name, values=[shift, scale_identity_multiplier, *parts]):
            shift = None if shift is None else convert_to_tensor(shift, name="shift")
            if any(each is not None for each in parts):
                operator = scale_operator(shift, validate_args, scale_identity_multiplier, *parts)
                super().__init__(shift, operator, validate_args, name)
                return
            # A multiple of the identity has no size until it meets a vector.
            super().__init__(shift, None, validate_args, name)
            multiplier = convert_to_tensor(
                1.0 if scale_identity_multiplier is None else scale_identity_multiplier, self.dtype
            )
            self._dtype = multiplier.dtype.base_dtype
            self._multiplier = self._valid(
                multiplier, lambda each: ops.not_equal(each, 0), "The scale must not be 0:"
            )

    @property
    def scale(self) -> LinearOperator | Tensor | None:
        return self._operator if self._multiplier is None else self._multiplier

    def _scaled(self, x: Tensor) -> Tensor:
        return super()._scaled(x) if self._multiplier is None else x * self._multiplier

    def _unscaled(self, y: Tensor) -> Tensor:
        return super()._unscaled(y) if self._multiplier is None else y / self._multiplier

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        if self._multiplier is None:
            return super()._forward_log_det_jacobian(x)
        return ops.log(ops.abs(self._multiplier)) * ops.cast(vector_size(x), x.dtype.base_dtype)
