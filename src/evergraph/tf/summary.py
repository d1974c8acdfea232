"""`tf.summary`."""

from tensorboard.compat.proto.event_pb2 import Event, SessionLog, TaggedRunMetadata
from tensorboard.compat.proto.summary_pb2 import Summary, SummaryDescription

from evergraph.ops.summaries import (
    audio,
    get_summary_description,
    histogram,
    image,
    merge,
    merge_all,
    scalar,
    tensor_summary,
    text,
)
from evergraph.saving.file_writer import FileWriter, FileWriterCache
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
