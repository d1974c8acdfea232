"""`tensorflow.python.pywrap_tensorflow_internal`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.data.nest import flatten as FlattenForData, is_sequence as IsSequenceForData
    from evergraph.graph.nest import (
        _is_attrs as IsAttrs,
        is_sequence as IsSequence,
        is_sequence_or_composite as IsSequenceOrComposite,
    )
    from evergraph.graph.op_def_registry import TF_GetAllOpList, TF_GetBuffer
    from evergraph.ops.core.known import TF_TryEvaluateConstant_wrapper
    from evergraph.platform.tf_export import tf_export
    from evergraph.saving.file_writer import EventsWriter
    from evergraph.tf import GRAPH_DEF_VERSION, GRAPH_DEF_VERSION_MIN_CONSUMER, GRAPH_DEF_VERSION_MIN_PRODUCER
    from evergraph.tf.train import NewCheckpointReader

__getattr__ = lazy_names(__name__)
