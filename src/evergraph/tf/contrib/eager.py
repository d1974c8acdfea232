"""`tf.contrib.eager`."""

from evergraph.variables.store import EagerVariableStore
