"""`tf.io.gfile`."""

from evergraph.platform.gfile import (
    GFile,
    copy,
    exists,
    glob,
    isdir,
    listdir,
    makedirs,
    mkdir,
    remove,
    rename,
    rmtree,
    stat,
    walk,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
