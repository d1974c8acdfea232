"""`tensorflow.core.protobuf`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from tensorboard.compat.proto import (
        cluster_pb2,
        config_pb2,
        debug_pb2,
        graph_debug_info_pb2,
        meta_graph_pb2,
        rewriter_config_pb2,
        saved_object_graph_pb2,
        saver_pb2,
        struct_pb2,
        trackable_object_graph_pb2,
        verifier_config_pb2,
    )

    from evergraph.formats.protos import (
        control_flow_pb2,
        queue_runner_pb2,
        saved_model_pb2,
        server_pb2 as tensorflow_server_pb2,
    )

__getattr__ = lazy_names(__name__)
