"""`tensorflow.python.training.input`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.python.training import queue_runner
    from evergraph.tf.train import (
        batch,
        batch_join,
        input_producer,
        limit_epochs,
        match_filenames_once,
        maybe_batch,
        maybe_batch_join,
        maybe_shuffle_batch,
        maybe_shuffle_batch_join,
        range_input_producer,
        shuffle_batch,
        shuffle_batch_join,
        slice_input_producer,
        string_input_producer,
    )

__getattr__ = lazy_names(__name__)
