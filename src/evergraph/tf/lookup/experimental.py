"""`tf.lookup.experimental`."""

from evergraph.ops.lookup import DenseHashTable
