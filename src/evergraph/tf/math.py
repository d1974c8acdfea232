"""tf.math"""

from evergraph.ops import invert_permutation
