"""`tensorflow.python.framework.importer`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import import_graph_def
    from evergraph.tf.python.framework import errors, function, ops
    from evergraph.tf.python.util import compat

__getattr__ = lazy_names(__name__)
