"""`tensorflow.python.training.training_util`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.train import (
        assert_global_step,
        create_global_step,
        get_global_step,
        get_or_create_global_step,
        global_step,
        write_graph,
    )
    from evergraph.training.hooks.timing import (
        global_step_read as _get_or_create_global_step_read,
        increment_global_step as _increment_global_step,
    )

__getattr__ = lazy_names(__name__)
