"""Importing this defines every op.

Code that builds an op imports that op's family. This module is for where a program or a file names the type.
"""

# ruff: noqa: F401
import evergraph.contrib.memory_stats
import evergraph.data.datasets
import evergraph.distribute.collectives
import evergraph.distribute.same_input
import evergraph.eager.summaries.values
import evergraph.ops.distributions
import evergraph.ops.image
import evergraph.ops.inference
import evergraph.ops.io
import evergraph.ops.linalg
import evergraph.ops.lookup
import evergraph.ops.parsing
import evergraph.ops.queues
import evergraph.ops.ragged.ragged_ops
import evergraph.ops.recurrent
import evergraph.ops.retired
import evergraph.ops.signal
import evergraph.ops.sparse
import evergraph.ops.strings
import evergraph.ops.summaries
import evergraph.ops.tensor_lists
import evergraph.ops.updates
