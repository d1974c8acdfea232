"""`tensorflow.python.data.kernel_tests.test_base`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.testing.datasets import DatasetTestBase, default_test_combinations

__getattr__ = lazy_names(__name__)
