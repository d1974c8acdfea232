"""`tensorflow.python.client.client_lib`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.errors import OpError
    from evergraph.tf import InteractiveSession, Session, get_default_session
    from evergraph.tf.python.framework import errors

__getattr__ = lazy_names(__name__)
