"""`tf.test`."""

from unittest import mock

from evergraph.distribute.servers.server import create_local_cluster
from evergraph.testing.assertions import assert_equal_graph_def
from evergraph.testing.benchmark import Benchmark, benchmark_config
from evergraph.testing.case import TestCase
from evergraph.testing.environment import (
    get_temp_dir,
    gpu_device_name,
    is_built_with_cuda,
    is_built_with_gpu_support,
    is_built_with_rocm,
    is_gpu_available,
    main,
)
from evergraph.testing.gradient_check import compute_gradient, compute_gradient_error
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
