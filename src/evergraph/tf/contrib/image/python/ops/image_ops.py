"""`tf.contrib.image.python.ops.image_ops`."""

from evergraph.ops.image import (
    angles_to_projective_transforms,
    bipartite_match,
    compose_transforms,
    connected_components,
    flat_transforms_to_matrices,
    matrices_to_flat_transforms,
    rotate,
    transform,
    translate,
    translations_to_projective_transforms,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
