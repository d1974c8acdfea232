"""`tensorflow.core.framework`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from tensorboard.compat.proto import (
        allocation_description_pb2,
        api_def_pb2,
        attr_value_pb2,
        cost_graph_pb2,
        function_pb2,
        graph_pb2,
        node_def_pb2,
        op_def_pb2,
        resource_handle_pb2,
        step_stats_pb2,
        summary_pb2,
        tensor_description_pb2,
        tensor_pb2,
        tensor_shape_pb2,
        types_pb2,
        variable_pb2,
        versions_pb2,
    )

__getattr__ = lazy_names(__name__)
