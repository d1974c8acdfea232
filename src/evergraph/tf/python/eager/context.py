"""`tensorflow.python.eager.context`."""

import random
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.eager.context import (
        Context,
        context,
        context as _context,
        device,
        eager_mode,
        ensure_initialized,
        global_seed,
        graph_mode,
        num_gpus,
        scope_name,
    )
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import executing_eagerly, executing_eagerly as in_eager_mode
    from evergraph.tf.config import experimental_list_devices as list_devices
    from evergraph.tf.contrib.eager import (
        ASYNC,
        DEVICE_PLACEMENT_EXPLICIT,
        DEVICE_PLACEMENT_SILENT,
        DEVICE_PLACEMENT_WARN,
        SYNC,
    )
    from evergraph.tf.debugging import get_log_device_placement, set_log_device_placement
    from evergraph.tf.python.util import compat

__getattr__ = lazy_names(__name__)
