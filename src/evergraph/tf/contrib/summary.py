"""`tf.contrib.summary`."""

from evergraph.contrib.summary.values import all_summary_ops
from evergraph.contrib.summary.values import always_record_summaries
from evergraph.contrib.summary.values import audio
from evergraph.contrib.summary.values import generic
from evergraph.contrib.summary.values import histogram
from evergraph.contrib.summary.values import image
from evergraph.contrib.summary.values import never_record_summaries
from evergraph.contrib.summary.values import record_summaries_every_n_global_steps
from evergraph.contrib.summary.values import scalar
from evergraph.contrib.summary.values import should_record_summaries
from evergraph.contrib.summary.writers import SummaryWriter
from evergraph.contrib.summary.writers import create_file_writer
from evergraph.contrib.summary.writers import create_file_writer as create_summary_file_writer
from evergraph.contrib.summary.writers import eval_dir
from evergraph.contrib.summary.writers import flush
from evergraph.contrib.summary.writers import import_event
from evergraph.contrib.summary.writers import initialize
from evergraph.contrib.summary.writers import summary_writer_initializer_op
from evergraph.contrib.summary.writers import write_graph as graph
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
