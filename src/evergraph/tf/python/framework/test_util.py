"""`tensorflow.python.framework.test_util`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.testing.test_util import (
        InstallStackTraceHandler,
        IsMklEnabled,
        device,
        enable_control_flow_v2,
        for_all_test_methods,
        force_cpu,
        is_xla_enabled,
        run_all_in_graph_and_eager_modes,
        run_deprecated_v1,
        run_deprecated_v1 as deprecated_graph_mode_only,
        run_gpu_only,
        run_gpu_only as run_cuda_only,
        run_in_graph_and_eager_modes,
        run_v1_only,
        run_v2_only,
        use_gpu,
    )
    from evergraph.tf.compat.v2.test import assert_equal_graph_def as assert_equal_graph_def_v2
    from evergraph.tf.test import (
        TestCase as TensorFlowTestCase,
        assert_equal_graph_def,
        assert_equal_graph_def as assert_equal_graph_def_v1,
        create_local_cluster,
        gpu_device_name,
        is_built_with_cuda as IsGoogleCudaEnabled,
        is_built_with_rocm as IsBuiltWithROCm,
        is_gpu_available,
    )

__getattr__ = lazy_names(__name__)
