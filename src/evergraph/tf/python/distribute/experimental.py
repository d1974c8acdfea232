"""`tensorflow.python.distribute.experimental`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.python.distribute import central_storage_strategy, collective_all_reduce_strategy

__getattr__ = lazy_names(__name__)
