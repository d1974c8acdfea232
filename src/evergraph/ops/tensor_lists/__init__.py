"""TensorLists: what a TensorArray is in graphs with the newer control flow, as TensorFlow 2 writes them."""

from evergraph.ops.tensor_lists import list_ops
