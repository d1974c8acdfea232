"""`tensorflow.python.training.checkpoint_utils`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.saving.checkpoint_state import wait_for_new_checkpoint
    from evergraph.tf.train import (
        checkpoints_iterator,
        init_from_checkpoint,
        init_from_checkpoint as _init_from_checkpoint,
        list_variables,
        load_checkpoint,
        load_variable,
    )

__getattr__ = lazy_names(__name__)
