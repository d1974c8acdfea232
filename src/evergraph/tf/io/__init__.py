"""`tf.io`."""

from evergraph.data.input_producers import match_filenames_once
from evergraph.formats.records import (
    TFRecordCompressionType,
    TFRecordOptions,
    TFRecordWriter,
    tf_record_iterator,
)
from evergraph.ops.image import (
    decode_and_crop_jpeg,
    decode_bmp,
    decode_gif,
    decode_image,
    decode_jpeg,
    decode_png,
    encode_jpeg,
    extract_jpeg_shape,
    is_jpeg,
)
from evergraph.ops.io import matching_files, read_file, write_file
from evergraph.ops.parsing import (
    FixedLenFeature,
    FixedLenSequenceFeature,
    SparseFeature,
    VarLenFeature,
    decode_base64,
    decode_compressed,
    decode_csv,
    decode_json_example,
    decode_raw,
    encode_base64,
    parse_example,
    parse_sequence_example,
    parse_single_example,
    parse_single_sequence_example,
    parse_tensor,
    serialize_tensor,
)
from evergraph.ops.queues import PaddingFIFOQueue, PriorityQueue, QueueBase, RandomShuffleQueue
from evergraph.ops.sparse import deserialize_many_sparse, serialize_many_sparse, serialize_sparse
from evergraph.saving.message_files import write_graph
from evergraph.tf._lazy import lazy_names
from evergraph.tf.io import gfile

__getattr__ = lazy_names(__name__)
