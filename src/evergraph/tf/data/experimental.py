"""`tf.data.experimental`."""

from evergraph.data.datasets.dataset import DatasetSpec as DatasetStructure
from evergraph.data.datasets.elements import get_structure
from evergraph.data.datasets.features import (
    make_batched_features_dataset,
    make_csv_dataset,
    parse_example_dataset,
)
from evergraph.data.datasets.grouping import (
    Reducer,
    bucket_by_sequence_length,
    group_by_reducer,
    group_by_window,
)
from evergraph.data.datasets.optionals import (
    Optional,
    OptionalSpec as OptionalStructure,
    get_next_as_optional,
)
from evergraph.data.datasets.options import (
    DistributeOptions,
    MapVectorizationOptions,
    OptimizationOptions,
    ThreadingOptions,
)
from evergraph.data.datasets.readers import CsvDataset, SqlDataset
from evergraph.data.datasets.results import (
    SparseTensorStructure,
    TensorStructure,
    TFRecordWriter,
    cardinality,
    from_variant,
    get_single_element,
    make_saveable_from_iterator,
    to_variant,
)
from evergraph.data.datasets.sampling import (
    Counter,
    RandomDataset,
    choose_from_datasets,
    rejection_resample,
    sample_from_datasets,
)
from evergraph.data.datasets.stages.pipeline import AUTOTUNE, INFINITE_CARDINALITY, UNKNOWN_CARDINALITY
from evergraph.data.datasets.transformations import (
    copy_to_device,
    dense_to_sparse_batch,
    enumerate_dataset,
    ignore_errors,
    map_and_batch,
    map_and_batch as map_and_batch_with_legacy_function,
    parallel_interleave,
    prefetch_to_device,
    scan,
    shuffle_and_repeat,
    take_while,
    unbatch,
    unique,
)
from evergraph.graph import TypeSpec as Structure
from evergraph.ops.tensor_lists.tensor_array import TensorArrayStructure
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
