"""`tensorflow.python.summary.writer.event_file_writer`."""

from evergraph.saving.file_writer import EventFileWriter
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
