"""`tensorflow.python.tools.saved_model_utils`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tools.saved_model_cli import (
        get_meta_graph_def,
        get_saved_model_tag_sets,
        read_saved_model,
    )

__getattr__ = lazy_names(__name__)
