"""Reverse-mode differentiation, by building more graph."""

from evergraph.autodiff import formulas
from evergraph.autodiff.custom_gradient import custom_gradient, grad_pass_through, recompute_grad
from evergraph.autodiff.gradients import UnconnectedGradients, gradients, hessians
from evergraph.autodiff.sums import AggregationMethod
from evergraph.autodiff.tape import GradientTape
