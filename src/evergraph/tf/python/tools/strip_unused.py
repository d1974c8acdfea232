"""`tensorflow.python.tools.strip_unused`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.python.tools import strip_unused_lib

if __name__ == "__main__":
    from evergraph.tools.graph_tools import run_strip_unused

    run_strip_unused()
else:
    __getattr__ = lazy_names(__name__)
