"""`tensorflow.python.ops.template`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import make_template
    from evergraph.tf.contrib.eager import make_template as make_template_internal
    from evergraph.tf.python.eager import function
    from evergraph.tf.python.ops import variable_scope
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.variables import Template

__getattr__ = lazy_names(__name__)
