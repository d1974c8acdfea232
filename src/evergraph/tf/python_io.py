"""`tf.python_io`."""

from evergraph.formats.records import TFRecordCompressionType
from evergraph.formats.records import TFRecordOptions
from evergraph.formats.records import TFRecordWriter
from evergraph.formats.records import tf_record_iterator
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
