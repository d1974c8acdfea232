"""`tf.data`."""

from evergraph.data.datasets.dataset import (
    Dataset,
    DatasetSpec,
    make_initializable_iterator,
    make_one_shot_iterator,
)
from evergraph.data.datasets.elements import get_output_classes, get_output_shapes, get_output_types
from evergraph.data.datasets.iterators import Iterator
from evergraph.data.datasets.options import Options
from evergraph.data.datasets.readers import FixedLengthRecordDataset, TextLineDataset, TFRecordDataset
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
