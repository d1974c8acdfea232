"""`tf.contrib.data`."""

from evergraph.data.datasets.features import (
    make_batched_features_dataset,
    make_csv_dataset,
    parse_example_dataset,
    read_batch_features,
)
from evergraph.data.datasets.grouping import (
    Reducer,
    bucket_by_sequence_length,
    group_by_reducer,
    group_by_window,
    reduce_dataset,
)
from evergraph.data.datasets.optionals import (
    Optional,
    get_next_as_optional,
)
from evergraph.data.datasets.readers import CsvDataset, SqlDataset
from evergraph.data.datasets.results import (
    TFRecordWriter,
    get_single_element,
    make_saveable_from_iterator,
)
from evergraph.data.datasets.sampling import (
    Counter,
    RandomDataset,
    choose_from_datasets,
    rejection_resample,
    sample_from_datasets,
)
from evergraph.data.datasets.stages.pipeline import AUTOTUNE
from evergraph.data.datasets.transformations import (
    assert_element_shape,
    batch_and_drop_remainder,
    copy_to_device,
    dense_to_sparse_batch,
    enumerate_dataset,
    ignore_errors,
    map_and_batch,
    padded_batch_and_drop_remainder,
    parallel_interleave,
    prefetch_to_device,
    scan,
    shuffle_and_repeat,
    sliding_window_batch,
    sloppy_interleave,
    unbatch,
    unique,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
