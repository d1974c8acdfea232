"""`tensorflow.python.compat.v2_compat`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import disable_v2_behavior, enable_v2_behavior

__getattr__ = lazy_names(__name__)
