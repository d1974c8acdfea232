"""Reverse-mode differentiation, by building more graph."""

from evergraph.autodiff.custom import custom_gradient, grad_pass_through, recompute_grad
from evergraph.autodiff.sums import AggregationMethod
from evergraph.autodiff.symbolic import UnconnectedGradients, gradients, hessians
from evergraph.autodiff.tape import GradientTape
