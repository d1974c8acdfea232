"""`tensorflow.python.data.experimental.ops.readers`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.compat.v2.data.experimental import (
        CsvDataset as CsvDatasetV2,
        SqlDataset as SqlDatasetV2,
        make_batched_features_dataset as make_batched_features_dataset_v2,
        make_csv_dataset as make_csv_dataset_v2,
    )
    from evergraph.tf.data.experimental import (
        CsvDataset,
        CsvDataset as CsvDatasetV1,
        SqlDataset,
        SqlDataset as SqlDatasetV1,
        make_batched_features_dataset,
        make_batched_features_dataset as make_batched_features_dataset_v1,
        make_csv_dataset,
        make_csv_dataset as make_csv_dataset_v1,
    )

__getattr__ = lazy_names(__name__)
