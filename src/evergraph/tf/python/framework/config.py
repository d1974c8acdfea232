"""`tensorflow.python.framework.config`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.config import get_soft_device_placement, set_soft_device_placement
    from evergraph.tf.config.experimental import (
        get_memory_growth,
        get_visible_devices,
        list_logical_devices,
        list_physical_devices,
        set_memory_growth,
        set_visible_devices,
    )
    from evergraph.tf.config.optimizer import (
        get_experimental_options as get_optimizer_experimental_options,
        get_jit as get_optimizer_jit,
        set_experimental_options as set_optimizer_experimental_options,
        set_jit as set_optimizer_jit,
    )
    from evergraph.tf.config.threading import (
        get_inter_op_parallelism_threads,
        get_intra_op_parallelism_threads,
        set_inter_op_parallelism_threads,
        set_intra_op_parallelism_threads,
    )

__getattr__ = lazy_names(__name__)
