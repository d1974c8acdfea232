"""The kernels of the dataset ops. Importing this package defines them."""

from evergraph.data.datasets.stages import (
    batching,
    caching,
    combining,
    consuming,
    files,
    filtering,
    grouping,
    mapping,
    ordering,
    parsing,
    prefetching,
    shuffling,
    sources,
    tables,
)

__all__ = [
    "batching",
    "caching",
    "combining",
    "consuming",
    "files",
    "filtering",
    "grouping",
    "mapping",
    "ordering",
    "parsing",
    "prefetching",
    "shuffling",
    "sources",
    "tables",
]
