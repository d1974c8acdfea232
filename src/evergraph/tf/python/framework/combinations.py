"""`tensorflow.python.framework.combinations`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.testing.combinations import NamedObject, combine, generate, times

__getattr__ = lazy_names(__name__)
