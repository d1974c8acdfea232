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
from evergraph.ops.parsing import FixedLenFeature
from evergraph.ops.parsing import FixedLenSequenceFeature
from evergraph.ops.parsing import SparseFeature
from evergraph.ops.parsing import VarLenFeature
from evergraph.ops.parsing import decode_csv
from evergraph.ops.parsing import parse_example
from evergraph.ops.parsing import parse_single_example
from evergraph.ops.parsing import parse_single_sequence_example
from evergraph.ops.parsing import parse_sequence_example
from evergraph.ops.parsing import decode_raw
from evergraph.ops.parsing import serialize_tensor
from evergraph.ops.parsing import parse_tensor
from evergraph.ops.parsing import encode_base64
from evergraph.ops.parsing import decode_base64
from evergraph.ops.parsing import decode_compressed
from evergraph.ops.parsing import decode_json_example
from evergraph.ops.image import decode_and_crop_jpeg
from evergraph.ops.image import decode_bmp
from evergraph.ops.image import decode_gif
from evergraph.ops.image import decode_image
from evergraph.ops.image import decode_jpeg
from evergraph.ops.image import decode_png
from evergraph.ops.image import encode_jpeg
from evergraph.ops.image import extract_jpeg_shape
from evergraph.ops.image import is_jpeg
from evergraph.ops.queues import PaddingFIFOQueue
from evergraph.ops.queues import PriorityQueue
from evergraph.ops.queues import QueueBase
from evergraph.ops.queues import RandomShuffleQueue
from evergraph.data.producers import match_filenames_once
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
