"""`tensorflow.python.estimator.mode_keys`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.estimator import ModeKeys

__getattr__ = lazy_names(__name__)
