"""`tensorflow.python.client.session`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.runtime.conversions import register_session_run_conversion_functions
    from evergraph.runtime.session import BaseSession
    from evergraph.tf import InteractiveSession, Session
    from evergraph.tf.python.framework import device, errors
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.tf.python.util import compat, nest

__getattr__ = lazy_names(__name__)
