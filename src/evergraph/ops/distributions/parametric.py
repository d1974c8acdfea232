"""What the built-in distributions share: parameters that broadcast to the batch shape."""

from __future__ import annotations

import functools
import hashlib
import math
from collections.abc import Callable
from typing import Any, ClassVar

from evergraph import ops
from evergraph.graph import (
    Dims,
    DType,
    Tensor,
    TensorLike,
    convert_to_tensor,
    name_scope,
)
from evergraph.ops.core import broadcast_dims
from evergraph.ops.distributions.distribution import (
    FULLY_REPARAMETERIZED,
    NOT_REPARAMETERIZED,
    Distribution,
    RegisterKL,
    checked,
)


class Parametric(Distribution):
    """A distribution of float tensors, which become attributes under their parameters' names."""

    _positive_parameters: ClassVar[tuple[str, ...]] = ()
    # The parameters whose last axis runs over classes, and so is no part of the batch.
    _class_parameters: ClassVar[tuple[str, ...]] = ()
    _has_vector_events: ClassVar[bool] = False
    _is_discrete: ClassVar[bool] = False
    # Whether a variable is read once, for all results, which then agree with each other.
    _reads_once: ClassVar[bool] = True

    def __init__(
        self,
        validate_args: bool,
        allow_nan_stats: bool,
        name: str,
        sample_dtype: DType | None = None,
        **parameters: TensorLike,
    ) -> None:
        self._tensors: dict[str, Tensor] = {}
        with name_scope(name, values=list(parameters.values())) as scope:
            for key, value in parameters.items():
                self._tensors[key] = self._parameter(key, value, validate_args)
        tensors = list(self._tensors.values())
        dtype = tensors[0].dtype.base_dtype
        if not dtype.is_floating or any(each.dtype.base_dtype is not dtype for each in tensors):
            found = {key: each.dtype.name for key, each in self._tensors.items()}
            raise ValueError(f"The parameters must be of the same floating point type: {found}")
        vars(self).update(self._tensors)
        kind = NOT_REPARAMETERIZED if self._is_discrete else FULLY_REPARAMETERIZED
        super().__init__(sample_dtype or dtype, kind, validate_args, allow_nan_stats, None, tensors, scope)

    def _parameter(self, key: str, value: TensorLike, validate: bool) -> Tensor:
        tensor = (ops.identity if self._reads_once else convert_to_tensor)(value, name=key)
        if key in self._class_parameters:
            tensor.shape.with_rank_at_least(1)
        if validate and key in self._positive_parameters:
            return checked(tensor, tensor > 0, f"Condition x > 0 did not hold for {key}:")
        return tensor

    def _batch_part(self, key: str) -> slice:
        return slice(-1 if key in self._class_parameters else None)

    def _batch_shape(self) -> Dims:
        shapes = [
            None if tensor.dims is None else tensor.dims[self._batch_part(key)]
            for key, tensor in self._tensors.items()
        ]
        return functools.reduce(broadcast_dims, shapes)

    def _batch_shape_tensor(self) -> Tensor:
        shapes = [
            ops.shape(each)[:-1] if key in self._class_parameters else ops.shape(each)
            for key, each in self._tensors.items()
        ]
        return functools.reduce(ops.broadcast_dynamic_shape, shapes)

    @property
    def _by_class(self) -> Tensor:
        return next(each for key, each in self._tensors.items() if key in self._class_parameters)

    def _event_shape(self) -> Dims:
        return (self._by_class.dims or (None,))[-1:] if self._has_vector_events else ()

    def _event_shape_tensor(self) -> Tensor:
        return ops.shape(self._by_class)[-1:]

    def _draws_shape(self, n: TensorLike) -> Tensor:
        return ops.concat([[n], self.batch_shape_tensor()], 0)

    def _over_batch(self, value: Tensor) -> Tensor:
        """Broadcast a result that does not depend on every parameter."""
        return value * ops.ones(self.batch_shape_tensor(), value.dtype.base_dtype)

    def _where_defined(self, defined: Tensor, value: Tensor, complaint: str) -> Tensor:
        """A statistic that is NaN, or an error without `allow_nan_stats`, where it has no value."""
        if self.allow_nan_stats:
            return ops.where_v2(defined, value, ops.constant(math.nan, value.dtype))
        return checked(value, defined, complaint)

    def _in_support(self, x: Tensor, inside: Callable[[Tensor], Tensor]) -> Tensor:
        if not self.validate_args:
            return x
        return checked(x, inside(x), f"A sample lies outside the support of {self.name}:")


def second_seed(seed: int | None, salt: str) -> int | None:
    """The seed that TensorFlow derives for a sampler's second random op."""
    if seed is None:
        return None
    digest = hashlib.md5(f"{seed}{salt}".encode(), usedforsecurity=False).digest()
    return int.from_bytes(digest[:4], "big") & 0x7FFFFFFF


def divergence_within(cls: type) -> Callable[[Callable[[Any, Any], Tensor]], object]:
    """Register `formula(a, b)` as the KL divergence between two distributions of one class."""

    def register(formula: Callable[[Any, Any], Tensor]) -> object:
        def scoped(a: Distribution, b: Distribution, name: str | None = None) -> Tensor:
            with name_scope(name, f"kl_{cls.__name__.lower()}_{cls.__name__.lower()}"):
                return formula(a, b)

        return RegisterKL(cls, cls)(scoped)

    return register
