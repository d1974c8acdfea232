"""`tensorflow.python.platform.googletest`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from unittest import mock

    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.test import Benchmark, TestCase, get_temp_dir as GetTempDir, main

__getattr__ = lazy_names(__name__)
