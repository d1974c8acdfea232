"""`tf.contrib.image.python.ops.sparse_image_warp`."""

from evergraph.ops.image import sparse_image_warp
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
