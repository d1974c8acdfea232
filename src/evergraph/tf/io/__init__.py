"""`tf.io`."""

from evergraph.formats.records import TFRecordCompressionType
from evergraph.formats.records import TFRecordOptions
from evergraph.formats.records import TFRecordWriter
from evergraph.formats.records import tf_record_iterator
from evergraph.ops.sparse import deserialize_many_sparse
from evergraph.ops.sparse import serialize_many_sparse
from evergraph.ops.sparse import serialize_sparse
from evergraph.ops.io import matching_files
from evergraph.ops.io import read_file
from evergraph.ops.io import write_file
from evergraph.tf.io import gfile
from evergraph.saving.message_files import write_graph
