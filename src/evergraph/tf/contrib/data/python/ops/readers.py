"""`tensorflow.contrib.data.python.ops.readers`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.data import (
    CsvDataset,
    SqlDataset,
    make_batched_features_dataset,
    make_csv_dataset,
    read_batch_features,
)

__getattr__ = lazy_names(__name__)
