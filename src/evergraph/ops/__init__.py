"""The ops. The most used families share this flat namespace; the others are reached by their folder."""

from evergraph.graph import constant
from evergraph.ops import (
    distributions,
    image,
    io,
    linalg,
    lookup,
    parsing,
    queues,
    recurrent,
    signal,
    sparse,
    strings,
    summaries,
    updates,
)
from evergraph.ops.array import *
from evergraph.ops.basic import identity, no_op, placeholder, placeholder_with_default
from evergraph.ops.control_flow import *
from evergraph.ops.math import *
from evergraph.ops.nn import *
from evergraph.ops.random import *
from evergraph.ops.state import *
