"""tf.image"""

from evergraph.ops import extract_image_patches
from evergraph.ops import extract_patches
