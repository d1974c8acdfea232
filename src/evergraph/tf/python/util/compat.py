"""`tensorflow.python.util.compat`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.compat import (
        as_bytes,
        as_str,
        as_str_any,
        as_text,
        bytes_or_text_types,
        complex_types,
        integral_types,
        path_to_str,
        real_types,
    )

__getattr__ = lazy_names(__name__)
