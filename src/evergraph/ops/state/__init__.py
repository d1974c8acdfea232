"""Ops on variables."""

from evergraph.ops.state import storage
