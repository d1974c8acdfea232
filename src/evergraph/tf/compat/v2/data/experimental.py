"""`tf.compat.v2.data.experimental`."""

from evergraph.tf.compat.v2._shared import shared_names
from evergraph.tf.data.experimental import (
    Counter,
    choose_from_datasets,
    make_batched_features_dataset,
    make_csv_dataset,
    sample_from_datasets,
)
from evergraph.v2.data import CsvDataset, RandomDataset, SqlDataset

__getattr__ = shared_names(__name__)
