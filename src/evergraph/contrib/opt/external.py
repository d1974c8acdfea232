"""Optimizers that live outside the graph, and see all variables as one vector."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.autodiff import gradients
from evergraph.graph import Tensor, get_default_session
from evergraph.platform import logging
from evergraph.platform.overrides import ChecksOverrides
from evergraph.variables import trainable_variables

Evaluator = Callable[[np.ndarray], Any]


class ExternalOptimizerInterface(ChecksOverrides):
    """Minimizes `loss` subject to `equalities` being 0 and `inequalities` at least 0.

    A subclass defines `_minimize`, which gets functions of the vector and returns the best vector.
    """

    def __init__(
        self,
        loss: Tensor,
        var_list: Sequence[Any] | None = None,
        equalities: Sequence[Tensor] | None = None,
        inequalities: Sequence[Tensor] | None = None,
        var_to_bounds: Mapping[Any, Any] | None = None,
        **optimizer_kwargs: Any,
    ) -> None:
        self._loss, self.optimizer_kwargs = loss, optimizer_kwargs
        self._equalities, self._inequalities = list(equalities or ()), list(inequalities or ())
        self._vars = trainable_variables() if var_list is None else list(var_list)
        self._packed_bounds = None if var_to_bounds is None else self._bounds(var_to_bounds)
        self._update_placeholders = [ops.placeholder(var.dtype.base_dtype) for var in self._vars]
        self._var_updates = [
            var.assign(ops.reshape(new, var.shape)) for var, new in zip(self._vars, self._update_placeholders)
        ]
        self._packed_var = self._pack(self._vars)
        self._packed_loss_grad = self._packed_gradient(loss)
        self._packed_equality_grads = list(map(self._packed_gradient, self._equalities))
        self._packed_inequality_grads = list(map(self._packed_gradient, self._inequalities))
        ends = np.cumsum([0, *(var.shape.num_elements() for var in self._vars)])
        self._packing_slices = [slice(start, end) for start, end in itertools.pairwise(ends)]

    def _bounds(self, var_to_bounds: Mapping[Any, Any]) -> list[tuple[float, float]]:
        pairs: list[tuple[float, float]] = []
        for var in self._vars:
            sides = var_to_bounds.get(var, (-np.inf, np.inf))
            pairs += zip(*(np.broadcast_to(side, var.shape.as_list()).flat for side in sides))
        return pairs

    @staticmethod
    def _pack(tensors: Sequence[Any]) -> Tensor:
        flat = [ops.reshape(tensor, [-1]) for tensor in tensors]
        return flat[0] if len(flat) == 1 else ops.concat(flat, 0)

    def _packed_gradient(self, tensor: Tensor) -> Tensor:
        grads = zip(gradients(tensor, self._vars), self._vars)
        return self._pack([ops.zeros_like(var) if grad is None else grad for grad, var in grads])

    def _unpack(self, vector: np.ndarray) -> list[np.ndarray]:
        return [
            vector[part].reshape(var.shape.as_list()) for var, part in zip(self._vars, self._packing_slices)
        ]

    def minimize(
        self,
        session: Any = None,
        feed_dict: Mapping[Any, Any] | None = None,
        fetches: Sequence[Any] | None = None,
        step_callback: Callable[[np.ndarray], Any] | None = None,
        loss_callback: Callable[..., Any] | None = None,
        **run_kwargs: Any,
    ) -> None:
        """Optimize, and store the answer in the variables. `loss_callback` gets the values of `fetches`."""
        session = session or get_default_session()
        if session is None:
            raise ValueError("minimize() needs a session: pass one, or call it inside `with tf.Session():`")

        def evaluator(wanted: Any, callback: Callable[..., Any] | None = None) -> Evaluator:
            def evaluate(vector: np.ndarray) -> Any:
                # Trial values are fed, so the variables change only at the end.
                feed = dict(zip(self._vars, self._unpack(vector))) | dict(feed_dict or {})
                result, extras = session.run((wanted, list(fetches or ())), feed)
                if callback is not None:
                    callback(*extras)
                return result

            return evaluate

        best = self._minimize(
            initial_val=session.run(self._packed_var),
            loss_grad_func=evaluator([self._loss, self._packed_loss_grad], loss_callback),
            equality_funcs=list(map(evaluator, self._equalities)),
            equality_grad_funcs=list(map(evaluator, self._packed_equality_grads)),
            inequality_funcs=list(map(evaluator, self._inequalities)),
            inequality_grad_funcs=list(map(evaluator, self._packed_inequality_grads)),
            packed_bounds=self._packed_bounds,
            step_callback=step_callback or (lambda vector: None),
            optimizer_kwargs=self.optimizer_kwargs,
        )
        session.run(self._var_updates, dict(zip(self._update_placeholders, self._unpack(best))), **run_kwargs)

    def _minimize(self, **problem: Any) -> np.ndarray:
        raise NotImplementedError(f"{type(self).__name__} has no _minimize")


class ScipyOptimizerInterface(ExternalOptimizerInterface):
    """Minimizes with `scipy.optimize.minimize`, which gets the further keywords. The default is L-BFGS-B."""

    def _minimize(self, **problem: Any) -> np.ndarray:
        import scipy.optimize

        def loss_and_gradient(vector: np.ndarray) -> tuple[float, np.ndarray]:
            loss, grad = problem["loss_grad_func"](vector)
            return np.asarray(loss).item(), grad.astype(np.float64)

        constraints = [
            {"type": kind, "fun": function, "jac": slope}
            for kind, key in (("eq", "equality"), ("ineq", "inequality"))
            for function, slope in zip(problem[f"{key}_funcs"], problem[f"{key}_grad_funcs"])
        ]
        ours = {"jac": True, "callback": problem["step_callback"], "bounds": problem["packed_bounds"]}
        ours["constraints"] = constraints
        options = {"method": "L-BFGS-B"} | problem["optimizer_kwargs"]
        if clashes := sorted(ours.keys() & options.keys()):
            raise ValueError(
                f"Optimizer keyword args {clashes} are set automatically and cannot be injected manually. "
                "Use var_to_bounds, equalities, inequalities and step_callback."
            )
        start = problem["initial_val"].astype(np.float64)
        result = scipy.optimize.minimize(loss_and_gradient, start, **ours, **options)
        logging.info("Optimization terminated with: %s\n  Objective value: %f", result.message, result.fun)
        return result.x
