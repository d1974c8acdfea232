"""`tf.data.experimental`."""

from evergraph.data.datasets.dataset import DatasetSpec as DatasetStructure
from evergraph.data.datasets.elements import get_structure
from evergraph.data.datasets.features import make_batched_features_dataset
from evergraph.data.datasets.features import make_csv_dataset
from evergraph.data.datasets.features import parse_example_dataset
from evergraph.data.datasets.grouping import Reducer
from evergraph.data.datasets.grouping import bucket_by_sequence_length
from evergraph.data.datasets.grouping import group_by_reducer
from evergraph.data.datasets.grouping import group_by_window
from evergraph.data.datasets.options import DistributeOptions
from evergraph.data.datasets.options import MapVectorizationOptions
from evergraph.data.datasets.options import OptimizationOptions
from evergraph.data.datasets.options import ThreadingOptions
from evergraph.data.datasets.readers import CsvDataset
from evergraph.data.datasets.readers import SqlDataset
from evergraph.data.datasets.results import Optional
from evergraph.data.datasets.results import OptionalSpec as OptionalStructure
from evergraph.data.datasets.results import SparseTensorStructure
from evergraph.data.datasets.results import TFRecordWriter
from evergraph.data.datasets.results import TensorStructure
from evergraph.data.datasets.results import cardinality
from evergraph.data.datasets.results import from_variant
from evergraph.data.datasets.results import get_next_as_optional
from evergraph.data.datasets.results import get_single_element
from evergraph.data.datasets.results import make_saveable_from_iterator
from evergraph.data.datasets.results import to_variant
from evergraph.data.datasets.sampling import Counter
from evergraph.data.datasets.sampling import RandomDataset
from evergraph.data.datasets.sampling import choose_from_datasets
from evergraph.data.datasets.sampling import rejection_resample
from evergraph.data.datasets.sampling import sample_from_datasets
from evergraph.data.datasets.stages.pipeline import AUTOTUNE
from evergraph.data.datasets.stages.pipeline import INFINITE_CARDINALITY
from evergraph.data.datasets.stages.pipeline import UNKNOWN_CARDINALITY
from evergraph.data.datasets.transformations import copy_to_device
from evergraph.data.datasets.transformations import dense_to_sparse_batch
from evergraph.data.datasets.transformations import enumerate_dataset
from evergraph.data.datasets.transformations import ignore_errors
from evergraph.data.datasets.transformations import map_and_batch
from evergraph.data.datasets.transformations import map_and_batch as map_and_batch_with_legacy_function
from evergraph.data.datasets.transformations import parallel_interleave
from evergraph.data.datasets.transformations import prefetch_to_device
from evergraph.data.datasets.transformations import scan
from evergraph.data.datasets.transformations import shuffle_and_repeat
from evergraph.data.datasets.transformations import take_while
from evergraph.data.datasets.transformations import unbatch
from evergraph.data.datasets.transformations import unique
from evergraph.graph import TypeSpec as Structure
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
