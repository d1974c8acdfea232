"""`tf.contrib.image`."""

from evergraph.ops.image import (
    angles_to_projective_transforms,
    compose_transforms,
    flat_transforms_to_matrices,
    matrices_to_flat_transforms,
    rotate,
    transform,
    translate,
    translations_to_projective_transforms,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
