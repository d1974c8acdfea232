"""`tensorflow.contrib.tpu.python.tpu.tpu_config`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import estimator_export
    from evergraph.tf.core.protobuf import config_pb2
    from evergraph.tf.estimator.tpu import InputPipelineConfig, RunConfig, TPUConfig
    from evergraph.tf.python.estimator import run_config as run_config_lib
    from evergraph.tf.python.platform import tf_logging as logging

__getattr__ = lazy_names(__name__)
