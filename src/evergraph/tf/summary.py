"""`tf.summary`."""

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.event_pb2 import SessionLog
from tensorboard.compat.proto.event_pb2 import TaggedRunMetadata
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.compat.proto.summary_pb2 import SummaryDescription
from evergraph.ops.summaries import audio
from evergraph.ops.summaries import get_summary_description
from evergraph.ops.summaries import histogram
from evergraph.ops.summaries import image
from evergraph.ops.summaries import merge
from evergraph.ops.summaries import merge_all
from evergraph.ops.summaries import scalar
from evergraph.ops.summaries import tensor_summary
from evergraph.ops.summaries import text
from evergraph.saving.events import FileWriter
from evergraph.saving.events import FileWriterCache
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
