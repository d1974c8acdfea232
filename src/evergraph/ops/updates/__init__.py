"""The ops with which optimizers change variables."""

from evergraph.ops.updates import rules
from evergraph.ops.updates.family import apply_update
