"""`tensorflow.python.tools.import_pb_to_tensorboard`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tools.graph_tools import import_to_tensorboard

if __name__ == "__main__":
    from evergraph.tools.graph_tools import run_import_pb_to_tensorboard

    run_import_pb_to_tensorboard()
else:
    __getattr__ = lazy_names(__name__)
