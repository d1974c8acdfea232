"""`tensorflow.tools.graph_transforms`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.saving.transforms.transform_graph import TransformGraph

__getattr__ = lazy_names(__name__)
