"""`tensorflow.python.eager.tape`."""

from evergraph.graph.recording import record_operation, should_record, stop_recording
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
