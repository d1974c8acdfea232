"""`tf.python_io`."""

from evergraph.formats.records import (
    TFRecordCompressionType,
    TFRecordOptions,
    TFRecordWriter,
    tf_record_iterator,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
