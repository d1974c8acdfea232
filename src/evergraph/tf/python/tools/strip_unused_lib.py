"""`tensorflow.python.tools.strip_unused_lib`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.saving.strip_unused import strip_unused, strip_unused_from_files

__getattr__ = lazy_names(__name__)
