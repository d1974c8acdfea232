"""`tensorflow.python.eager.test`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from unittest import mock

    from evergraph.platform.tf_export import tf_export
    from evergraph.testing.environment import eager_main as main
    from evergraph.tf.test import (
        Benchmark,
        TestCase,
        assert_equal_graph_def,
        compute_gradient,
        compute_gradient_error,
        create_local_cluster,
        get_temp_dir,
        gpu_device_name,
        is_built_with_cuda,
        is_built_with_gpu_support,
        is_built_with_rocm,
        is_gpu_available,
    )

__getattr__ = lazy_names(__name__)
