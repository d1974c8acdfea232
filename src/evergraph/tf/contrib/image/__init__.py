"""`tf.contrib.image`."""

from evergraph.ops.image import (
    angles_to_projective_transforms,
    bipartite_match,
    compose_transforms,
    connected_components,
    dense_image_warp,
    flat_transforms_to_matrices,
    interpolate_spline,
    matrices_to_flat_transforms,
    rotate,
    single_image_random_dot_stereograms,
    sparse_image_warp,
    transform,
    translate,
    translations_to_projective_transforms,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
