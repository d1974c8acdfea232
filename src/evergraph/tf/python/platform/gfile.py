"""`tensorflow.python.platform.gfile`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.gfile import (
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

__getattr__ = lazy_names(__name__)
