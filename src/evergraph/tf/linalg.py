"""tf.linalg"""

from evergraph.ops import matrix_diag as diag
from evergraph.ops import matrix_diag_part as diag_part
from evergraph.ops import matrix_set_diag as set_diag
from evergraph.ops import matrix_band_part as band_part
from evergraph.ops import diag as tensor_diag
from evergraph.ops import diag_part as tensor_diag_part
from evergraph.ops import eye
from evergraph.ops import matrix_transpose as transpose
from evergraph.ops import matrix_transpose
