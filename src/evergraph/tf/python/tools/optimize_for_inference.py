"""`tensorflow.python.tools.optimize_for_inference`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.python.tools import optimize_for_inference_lib

if __name__ == "__main__":
    from evergraph.tools.graph_tools import run_optimize_for_inference

    run_optimize_for_inference()
else:
    __getattr__ = lazy_names(__name__)
