"""`tf.compat.v2.train`."""

from typing import TYPE_CHECKING

from evergraph.tf.compat.v2._shared import shared_names

if TYPE_CHECKING:
    from evergraph.saving.checkpoint import Checkpoint

__getattr__ = shared_names(__name__)
