"""`tensorflow.python.training.saver`."""

import uuid
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.saving.builder import BaseSaverBuilder, BulkSaverBuilder
    from evergraph.tf.python.framework import ops
    from evergraph.tf.train import (
        Saver,
        checkpoint_exists,
        export_meta_graph,
        generate_checkpoint_state_proto,
        get_checkpoint_mtimes,
        get_checkpoint_state,
        import_meta_graph,
        latest_checkpoint,
        remove_checkpoint,
        update_checkpoint_state,
    )

__getattr__ = lazy_names(__name__)
