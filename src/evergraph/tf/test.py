"""`tf.test`."""

from unittest import mock
from evergraph.testing.assertions import assert_equal_graph_def
from evergraph.testing.case import TestCase
from evergraph.testing.environment import get_temp_dir
from evergraph.testing.environment import gpu_device_name
from evergraph.testing.environment import is_built_with_cuda
from evergraph.testing.environment import is_built_with_gpu_support
from evergraph.testing.environment import is_built_with_rocm
from evergraph.testing.environment import is_gpu_available
from evergraph.testing.environment import main
from evergraph.testing.gradient_check import compute_gradient
from evergraph.testing.gradient_check import compute_gradient_error
from evergraph.distribute.servers.server import create_local_cluster
from evergraph.testing.benchmark import Benchmark
from evergraph.testing.benchmark import benchmark_config
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
