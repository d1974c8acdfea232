"""`tensorflow.python.compiler.xla.jit`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.xla.experimental import jit_scope as experimental_jit_scope

__getattr__ = lazy_names(__name__)
