"""`tensorflow.contrib.slim.python.slim.nets.inception`."""

from evergraph.contrib.slim.nets.inception import (
    inception_v1,
    inception_v1_arg_scope,
    inception_v1_base,
    inception_v2,
    inception_v2_arg_scope,
    inception_v2_base,
    inception_v3,
    inception_v3_arg_scope,
    inception_v3_base,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
