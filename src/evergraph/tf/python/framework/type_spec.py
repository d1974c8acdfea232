"""`tensorflow.python.framework.type_spec`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.graph.specs import BatchableTypeSpec, TypeSpec
    from evergraph.platform.tf_export import tf_export

__getattr__ = lazy_names(__name__)
