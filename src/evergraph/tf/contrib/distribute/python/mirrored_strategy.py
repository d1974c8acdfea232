"""`tensorflow.contrib.distribute.python.mirrored_strategy`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.compat.v2.distribute import MirroredStrategy as CoreMirroredStrategy
    from evergraph.tf.contrib.distribute import MirroredStrategy

__getattr__ = lazy_names(__name__)
