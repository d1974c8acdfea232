"""`tensorflow.contrib.slim.python.slim.data.tfexample_decoder`."""

from evergraph.contrib.slim.tfexample_decoder import (
    BackupHandler,
    BoundingBox,
    Image,
    ItemHandler,
    ItemHandlerCallback,
    LookupTensor,
    SparseTensor,
    Tensor,
    TFExampleDecoder,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
