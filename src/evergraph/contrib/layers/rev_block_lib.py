"""Gradients that compute activations again instead of keeping them."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from evergraph import autodiff, ops
from evergraph.contrib.framework.arg_scopes import arg_scope, current_arg_scope
from evergraph.graph import Tensor, control_dependencies
from evergraph.layers.scoped import Layer
from evergraph.variables import Template, get_variable_scope, make_template, variable_scope

Residual = Callable[..., Tensor]
Pair = tuple[Tensor, Tensor]


def recompute_grad(
    fn: Callable[..., Any] | None = None, use_data_dep: object = None, tupleize_grads: bool = False
) -> Callable[..., Any]:
    """A decorator: the gradient calls `fn` again, in the same scopes. It needs resource variables.

    If `fn` has a parameter `is_recomputing`, that tells the calls apart. The options are hints for TPUs.
    """
    if fn is None:
        return recompute_grad
    spec = inspect.getfullargspec(fn)
    is_told = "is_recomputing" in spec.args + spec.kwonlyargs

    @functools.wraps(fn)
    def wrapped(*args: Tensor) -> Any:
        if not all(isinstance(each, Tensor) for each in args):
            raise ValueError("All inputs to function must be Tensors")
        scope, defaults, is_again = get_variable_scope(), current_arg_scope(), False

        def call(*inputs: Tensor) -> Any:
            nonlocal is_again
            told = {"is_recomputing": is_again} if is_told else {}
            if not is_again:
                is_again = True
                return fn(*inputs, **told)
            with arg_scope(defaults), variable_scope(scope, reuse=True):
                return fn(*inputs, **told)

        return autodiff.recompute_grad(call)(*args)

    return wrapped


def _templates(functions: Residual | Sequence[Residual], count: int, role: str) -> list[Template]:
    each_layer = functions if isinstance(functions, Sequence) else [functions] * count
    if len(each_layer) != count:
        raise ValueError(f"Expected a function {role} for each of {count} layers, got {len(each_layer)}.")
    names = (f"revlayer_{index}/{role}" for index in range(count))
    return [make_template(name, each, unique_name_=name) for name, each in zip(names, each_layer)]


def _residual(function: Residual, x: Tensor, side: Sequence[Tensor]) -> Tensor:
    return function(x, list(side)) if side else function(x)


class RevBlock(Layer):
    """Reversible residual layers: `y1 = x1 + f(x2)`, then `y2 = x2 + g(y1)`.

    With `use_efficient_backprop` the gradient works each layer's input out from its output, and the
    variables of `f` and `g` must be resource variables.
    """

    def __init__(
        self,
        f: Residual | Sequence[Residual],
        g: Residual | Sequence[Residual],
        num_layers: int = 1,
        f_side_input: Sequence[Tensor] | None = None,
        g_side_input: Sequence[Tensor] | None = None,
        use_efficient_backprop: bool = True,
        name: str = "revblock",
        **kwargs: Any,
    ) -> None:
        super().__init__(name=name, **kwargs)
        self.f, self.g = _templates(f, num_layers, "f"), _templates(g, num_layers, "g")
        self.f_side_input, self.g_side_input = list(f_side_input or []), list(g_side_input or [])
        self.num_layers, self._use_efficient_backprop = num_layers, use_efficient_backprop

    def call(self, inputs: Pair, forward: bool = True) -> Pair:
        sides = [*self.f_side_input, *self.g_side_input]
        if not forward:
            a, b = inputs
            for function, part in reversed(self._halves()):
                a, b = b - _residual(function, a, sides[part]), a
            return a, b
        if self._use_efficient_backprop:
            return autodiff.custom_gradient(self._with_gradient)(*inputs, *sides)
        return self._run(*inputs, *sides)

    @property
    def trainable_weights(self) -> list[Any]:
        return [each for template in (*self.f, *self.g) for each in template.trainable_variables]

    @property
    def non_trainable_weights(self) -> list[Any]:
        return [each for template in (*self.f, *self.g) for each in template.non_trainable_variables]

    def forward(self, x1: Tensor, x2: Tensor) -> Pair:
        return self.apply([x1, x2])

    def backward(self, y1: Tensor, y2: Tensor) -> Pair:
        """The inputs that give these outputs."""
        return self.apply([y1, y2], forward=False)

    def _halves(self) -> list[tuple[Residual, slice]]:
        """Each half of a layer turns `(a, b)` into `(b, a + function(b))`, with its side inputs."""
        count = len(self.f_side_input)
        return [half for f, g in zip(self.f, self.g) for half in ((f, slice(count)), (g, slice(count, None)))]

    def _run(self, a: Tensor, b: Tensor, *sides: Tensor) -> Pair:
        for function, part in self._halves():
            a, b = b, a + _residual(function, b, sides[part])
        return a, b

    def _with_gradient(self, x1: Tensor, x2: Tensor, *sides: Tensor) -> tuple[Pair, Callable[..., Any]]:
        results, defaults = self._run(x1, x2, *sides), current_arg_scope()

        def gradient(of_a: Tensor, of_b: Tensor, variables: Sequence[Any] = ()) -> Any:
            (a, b), shared = results, [*map(ops.stop_gradient, sides), *variables]
            totals: list[Tensor | None] = [None] * len(shared)
            for function, part in reversed(self._halves()):
                with control_dependencies([of_b]), arg_scope(defaults):
                    given = ops.stop_gradient(a)
                    change = _residual(function, given, shared[: len(sides)][part])
                of_given, *of_shared = autodiff.gradients(change, [given, *shared], of_b)
                a, b, of_a, of_b = b - change, a, of_b, _sum(of_a, of_given)
                totals = list(map(_sum, totals, of_shared))
            of_inputs = [of_a, of_b, *totals[: len(sides)]]
            return (of_inputs, totals[len(sides) :]) if variables else of_inputs

        return results, gradient


def _sum(*grads: Any) -> Any:
    present = [each for each in grads if each is not None]
    return ops.add_n(present) if present else None


def rev_block(
    x1: Tensor,
    x2: Tensor,
    f: Residual | Sequence[Residual],
    g: Residual | Sequence[Residual],
    num_layers: int = 1,
    f_side_input: Sequence[Tensor] | None = None,
    g_side_input: Sequence[Tensor] | None = None,
    is_training: bool = True,
) -> Pair:
    """Make a `RevBlock` and run it forward."""
    block = RevBlock(
        f, g, num_layers, f_side_input, g_side_input, is_training, _reuse=get_variable_scope().reuse
    )
    return block.forward(x1, x2)
