"""`tf.gfile`."""

from evergraph.platform.gfile import (
    Copy,
    DeleteRecursively,
    Exists,
    FastGFile,
    GFile,
    Glob,
    IsDirectory,
    ListDirectory,
    MakeDirs,
    MkDir,
    Open,
    Remove,
    Rename,
    Stat,
    Walk,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
