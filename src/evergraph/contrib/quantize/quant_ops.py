"""Fake quantization with a range that training learns."""

from __future__ import annotations

from dataclasses import dataclass

from evergraph import ops
from evergraph.contrib.framework.variables import model_variable
from evergraph.contrib.quantize.edges import has_passed
from evergraph.graph import Tensor, name_scope
from evergraph.training.moving_averages import assign_moving_average
from evergraph.variables import initializers, variable_scope

_DECAY = 0.999


@dataclass(frozen=True)
class Quantizer:
    """Weights use their present range, and one level fewer. Activations use a moving range."""

    bits: int
    is_for_weights: bool
    is_training: bool
    symmetric: bool
    delay: int | None

    def _range_of(self, values: Tensor) -> tuple[Tensor, Tensor]:
        low, high = ops.reduce_min(values, name="BatchMin"), ops.reduce_max(values, name="BatchMax")
        if not self.symmetric:
            return ops.minimum(low, 0.0), ops.maximum(high, 0.0)
        steps = 2**self.bits
        tilt = -1.0 if self.is_for_weights else (2 - steps) / steps
        return ops.minimum(low, high / tilt), ops.maximum(high, low * tilt)

    def _updated(self, variable: Tensor, value: Tensor, name: str) -> Tensor:
        if self.is_for_weights:
            return ops.assign(variable, value, name=f"Assign{name}Last")
        return assign_moving_average(variable, value, _DECAY, name=f"Assign{name}Ema")

    def __call__(self, values: Tensor, name: str, first_low: float = -6.0) -> Tensor:
        with variable_scope(None, name, [values]) as scope:
            scope.set_partitioner(None)
            low, high = (
                model_variable(
                    key, [], initializer=initializers.Constant(start), trainable=False, use_resource=False
                )
                for key, start in (("min", first_low), ("max", 6.0))
            )
            if self.is_training:
                low, high = map(self._updated, (low, high), self._range_of(values), ("Min", "Max"))
            rounded = ops.fake_quant_with_min_max_vars(values, low, high, self.bits, self.is_for_weights)
        if not self.delay or self.delay < 0:
            return rounded
        with name_scope(f"{name}/"):
            return ops.cond(has_passed(self.delay), lambda: rounded, lambda: values, name="delayed_quant")
