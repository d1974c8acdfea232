"""`tensorflow.python.util.function_utils`."""

import functools

from evergraph.platform.arguments import fn_args, get_func_name, has_kwargs
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
