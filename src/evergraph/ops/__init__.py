"""The ops. The most used families share this flat namespace; the others are reached by their folder."""

from evergraph.graph import constant
from evergraph.ops import linalg, sparse
from evergraph.ops.array import *
from evergraph.ops.basic import identity, no_op, placeholder, placeholder_with_default
from evergraph.ops.control_flow import *
from evergraph.ops.math import *
from evergraph.ops.nn import *
from evergraph.ops.random import *
from evergraph.ops.state import *
from evergraph.ops import updates
from evergraph.ops import io
from evergraph.ops import strings
from evergraph.ops import distributions
from evergraph.ops import summaries
from evergraph.ops import parsing
from evergraph.ops import lookup
from evergraph.ops import image
from evergraph.ops import signal
from evergraph.ops import queues
from evergraph.ops import recurrent
