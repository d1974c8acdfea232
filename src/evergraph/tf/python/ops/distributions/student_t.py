"""`tensorflow.python.ops.distributions.student_t`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.contrib.distributions import StudentTWithAbsDfSoftplusScale
    from evergraph.tf.distributions import StudentT

__getattr__ = lazy_names(__name__)
