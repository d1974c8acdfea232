"""Reverse-mode differentiation, by building more graph."""

from evergraph.autodiff.sums import AggregationMethod
from evergraph.autodiff.symbolic import UnconnectedGradients, gradients, hessians
