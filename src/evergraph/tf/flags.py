"""`tf.flags`."""

from absl.flags import *

from evergraph.platform.flags import (
    FLAGS,
    DEFINE_bool,
    DEFINE_boolean,
    DEFINE_float,
    DEFINE_integer,
    DEFINE_string,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
