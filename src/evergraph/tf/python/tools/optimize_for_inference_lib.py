"""`tensorflow.python.tools.optimize_for_inference_lib`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.saving.strip_unused import optimize_for_inference
    from evergraph.tf.flags import FLAGS

__getattr__ = lazy_names(__name__)
