"""`tensorflow.python.ops.logging_ops`."""

import random
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_endpoints
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import Assert, Print, print as print_v2, timestamp
    from evergraph.tf.python.compat import compat
    from evergraph.tf.python.framework import dtypes
    from evergraph.tf.python.ops.gen_logging_ops import audio_summary_v2, tensor_summary, tensor_summary_v2
    from evergraph.tf.python.util import nest

__getattr__ = lazy_names(__name__)
