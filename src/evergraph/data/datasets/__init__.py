"""tf.data. The modules here build the ops; `stages` runs them."""

from evergraph.data.datasets.dataset import Dataset, DatasetSpec
from evergraph.data.datasets.iterators import Iterator

__all__ = ["Dataset", "DatasetSpec", "Iterator"]
