"""`tensorflow.python.estimator.exporter`."""

import os
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import estimator_export
    from evergraph.tf.estimator import BestExporter, Exporter, FinalExporter, LatestExporter

__getattr__ = lazy_names(__name__)
