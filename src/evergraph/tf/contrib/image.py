"""`tf.contrib.image`."""

from evergraph.ops.image import transform
from evergraph.ops.image import angles_to_projective_transforms
from evergraph.ops.image import rotate
from evergraph.ops.image import translations_to_projective_transforms
from evergraph.ops.image import translate
from evergraph.ops.image import flat_transforms_to_matrices
from evergraph.ops.image import matrices_to_flat_transforms
from evergraph.ops.image import compose_transforms
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
