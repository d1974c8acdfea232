"""`tensorflow.contrib.eager.python.saver`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.eager import Saver, get_optimizer_variables, restore_variables_on_create

__getattr__ = lazy_names(__name__)
