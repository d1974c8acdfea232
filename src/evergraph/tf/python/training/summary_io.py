"""`tensorflow.python.training.summary_io`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.summary import FileWriter as SummaryWriter, FileWriterCache as SummaryWriterCache
    from evergraph.tf.train import summary_iterator

__getattr__ = lazy_names(__name__)
