"""`tensorflow.python.data.experimental.ops.counter`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.compat.v2.data.experimental import Counter as CounterV2
    from evergraph.tf.data.experimental import Counter, Counter as CounterV1

__getattr__ = lazy_names(__name__)
