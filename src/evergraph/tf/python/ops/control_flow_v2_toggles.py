"""`tensorflow.python.ops.control_flow_v2_toggles`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import control_flow_v2_enabled, disable_control_flow_v2, enable_control_flow_v2

__getattr__ = lazy_names(__name__)
