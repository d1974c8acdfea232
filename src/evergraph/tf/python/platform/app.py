"""`tensorflow.python.platform.app`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.app import run
    from evergraph.tf.python.platform import flags

__getattr__ = lazy_names(__name__)
