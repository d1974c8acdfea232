"""`tensorflow.python.lib.io.tf_record`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.io import TFRecordCompressionType, TFRecordOptions, TFRecordWriter, tf_record_iterator

__getattr__ = lazy_names(__name__)
