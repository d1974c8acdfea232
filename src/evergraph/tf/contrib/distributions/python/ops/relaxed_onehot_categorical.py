"""`tensorflow.contrib.distributions.python.ops.relaxed_onehot_categorical`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.distributions import ExpRelaxedOneHotCategorical, RelaxedOneHotCategorical

__getattr__ = lazy_names(__name__)
