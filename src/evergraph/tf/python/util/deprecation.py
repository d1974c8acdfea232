"""`tensorflow.python.util.deprecation`."""

import functools
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import (
        deprecated,
        deprecated_alias,
        deprecated_arg_values,
        deprecated_args,
        deprecated_endpoints,
        rewrite_argument_docstring,
        silence,
    )
    from evergraph.graph import renamed as deprecated_argument_lookup
    from evergraph.tf.python.platform import tf_logging as logging

__getattr__ = lazy_names(__name__)
