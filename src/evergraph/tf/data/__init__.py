"""`tf.data`."""

from evergraph.data.datasets.dataset import Dataset
from evergraph.data.datasets.dataset import DatasetSpec
from evergraph.data.datasets.dataset import make_initializable_iterator
from evergraph.data.datasets.dataset import make_one_shot_iterator
from evergraph.data.datasets.elements import get_output_classes
from evergraph.data.datasets.elements import get_output_shapes
from evergraph.data.datasets.elements import get_output_types
from evergraph.data.datasets.iterators import Iterator
from evergraph.data.datasets.options import Options
from evergraph.data.datasets.readers import FixedLengthRecordDataset
from evergraph.data.datasets.readers import TextLineDataset
from evergraph.data.datasets.readers import TFRecordDataset
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
