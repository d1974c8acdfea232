"""`tf.flags`."""

from absl.flags import *
from evergraph.platform.flags import FLAGS
from evergraph.platform.flags import DEFINE_bool
from evergraph.platform.flags import DEFINE_boolean
from evergraph.platform.flags import DEFINE_float
from evergraph.platform.flags import DEFINE_integer
from evergraph.platform.flags import DEFINE_string
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
