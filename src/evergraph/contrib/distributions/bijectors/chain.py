"""Bijectors made of other bijectors, or of plain functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from evergraph.contrib.distributions.bijectors.bijector import Bijector
from evergraph.contrib.distributions.bijectors.elementwise import zero_log_det
from evergraph.graph import Tensor, TensorShape


def _rank_gain(bijector: Bijector) -> int:
    return bijector._inverse_min_event_ndims - bijector._forward_min_event_ndims


class Chain(Bijector):
    """The composition of `bijectors`, of which the last acts first. Conditions go by each one's name."""

    def __init__(
        self,
        bijectors: Sequence[Bijector] | None = None,
        validate_args: bool = False,
        name: str | None = None,
    ) -> None:
        self.bijectors = parts = () if bijectors is None else bijectors
        if lossy := [each.name for each in parts if not each._is_injective]:
            raise NotImplementedError(f"Chain is not implemented for non-injective bijectors: {lossy}")
        kinds = {each.dtype.base_dtype for each in parts if each.dtype is not None}
        if len(kinds) > 1:
            raise ValueError(f"incompatible dtypes: {kinds}")
        needed = gained = 0
        for each in reversed(parts):
            needed = max(needed, each._forward_min_event_ndims - gained)
            gained += _rank_gain(each)
        super().__init__(
            [parent for each in parts for parent in each.graph_parents],
            all(each.is_constant_jacobian for each in parts),
            validate_args,
            next(iter(kinds), None),
            needed,
            needed + gained,
            name or ("_of_".join(["chain", *(each.name for each in parts)]) if parts else "identity"),
        )

    def _steps(self, method: str) -> Sequence[Bijector]:
        return self.bijectors[::-1] if method.startswith("forward") else self.bijectors

    def _through(self, method: str, value: Any, conditions: dict[str, Any]) -> Any:
        for each in self._steps(method):
            value = getattr(each, method)(value, **conditions.get(each.name, {}))
        return value

    def _summed(self, direction: str, value: Tensor, conditions: dict[str, Any]) -> Tensor:
        total, rank = zero_log_det(value), getattr(self, f"{direction}_min_event_ndims")
        for each in self._steps(direction):
            own = conditions.get(each.name, {})
            total += getattr(each, f"{direction}_log_det_jacobian")(value, rank, **own)
            value = getattr(each, direction)(value, **own)
            rank += _rank_gain(each) if direction == "forward" else -_rank_gain(each)
        return total

    def _forward(self, x: Tensor, **conditions: Any) -> Tensor:
        return self._through("forward", x, conditions)

    def _inverse(self, y: Tensor, **conditions: Any) -> Tensor:
        return self._through("inverse", y, conditions)

    def _forward_log_det_jacobian(self, x: Tensor, **conditions: Any) -> Tensor:
        return self._summed("forward", x, conditions)

    def _inverse_log_det_jacobian(self, y: Tensor, **conditions: Any) -> Tensor:
        return self._summed("inverse", y, conditions)

    def _forward_event_shape(self, input_shape: TensorShape) -> TensorShape:
        return self._through("forward_event_shape", input_shape, {})

    def _inverse_event_shape(self, output_shape: TensorShape) -> TensorShape:
        return self._through("inverse_event_shape", output_shape, {})

    def _forward_event_shape_tensor(self, input_shape: Tensor) -> Tensor:
        return self._through("forward_event_shape_tensor", input_shape, {})

    def _inverse_event_shape_tensor(self, output_shape: Tensor) -> Tensor:
        return self._through("inverse_event_shape_tensor", output_shape, {})


class Invert(Bijector):
    """`bijector` with its two directions swapped."""

    def __init__(self, bijector: Bijector, validate_args: bool = False, name: str | None = None) -> None:
        if not bijector._is_injective:
            raise NotImplementedError("Invert is not implemented for non-injective bijectors.")
        self.bijector = bijector
        super().__init__(
            bijector.graph_parents,
            bijector.is_constant_jacobian,
            validate_args,
            bijector.dtype,
            bijector._inverse_min_event_ndims,
            bijector._forward_min_event_ndims,
            name or f"invert_{bijector.name}",
        )

    def _forward(self, x: Tensor, **conditions: Any) -> Tensor:
        return self.bijector._inverse(x, **conditions)

    def _inverse(self, y: Tensor, **conditions: Any) -> Tensor:
        return self.bijector._forward(y, **conditions)

    def _forward_log_det_jacobian(self, x: Tensor, **conditions: Any) -> Tensor:
        return self.bijector._inverse_log_det_jacobian(x, **conditions)

    def _inverse_log_det_jacobian(self, y: Tensor, **conditions: Any) -> Tensor:
        return self.bijector._forward_log_det_jacobian(y, **conditions)

    def _forward_event_shape(self, input_shape: TensorShape) -> TensorShape:
        return self.bijector.inverse_event_shape(input_shape)

    def _inverse_event_shape(self, output_shape: TensorShape) -> TensorShape:
        return self.bijector.forward_event_shape(output_shape)

    def _forward_event_shape_tensor(self, input_shape: Tensor) -> Tensor:
        return self.bijector.inverse_event_shape_tensor(input_shape)

    def _inverse_event_shape_tensor(self, output_shape: Tensor) -> Tensor:
        return self.bijector.forward_event_shape_tensor(output_shape)


class Inline(Bijector):
    """A bijector whose private methods are the given functions."""

    def __init__(
        self,
        forward_fn: Callable[..., Tensor] | None = None,
        inverse_fn: Callable[..., Tensor] | None = None,
        inverse_log_det_jacobian_fn: Callable[..., Tensor] | None = None,
        forward_log_det_jacobian_fn: Callable[..., Tensor] | None = None,
        forward_event_shape_fn: Callable[[TensorShape], TensorShape] | None = None,
        forward_event_shape_tensor_fn: Callable[[Tensor], Tensor] | None = None,
        inverse_event_shape_fn: Callable[[TensorShape], TensorShape] | None = None,
        inverse_event_shape_tensor_fn: Callable[[Tensor], Tensor] | None = None,
        is_constant_jacobian: bool = False,
        validate_args: bool = False,
        forward_min_event_ndims: int | None = None,
        inverse_min_event_ndims: int | None = None,
        name: str = "inline",
    ) -> None:
        super().__init__(
            None,
            is_constant_jacobian,
            validate_args,
            None,
            forward_min_event_ndims,
            inverse_min_event_ndims,
            name,
        )
        methods = {
            "_forward": forward_fn,
            "_inverse": inverse_fn,
            "_forward_log_det_jacobian": forward_log_det_jacobian_fn,
            "_inverse_log_det_jacobian": inverse_log_det_jacobian_fn,
            "_forward_event_shape": forward_event_shape_fn,
            "_inverse_event_shape": inverse_event_shape_fn,
            "_forward_event_shape_tensor": forward_event_shape_tensor_fn,
            "_inverse_event_shape_tensor": inverse_event_shape_tensor_fn,
        }
        vars(self).update({key: function for key, function in methods.items() if function is not None})
