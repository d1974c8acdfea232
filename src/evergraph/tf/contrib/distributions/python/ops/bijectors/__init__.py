"""`tensorflow.contrib.distributions.python.ops.bijectors`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.contrib.distributions.bijectors import Identity

__getattr__ = lazy_names(
    __name__,
    "evergraph.tf.contrib.distributions.python.ops.bijectors.absolute_value",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.affine",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.affine_linear_operator",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.affine_scalar",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.batch_normalization",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.chain",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.cholesky_outer_product",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.conditional_bijector",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.exp",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.fill_triangular",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.gumbel",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.inline",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.invert",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.kumaraswamy",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.masked_autoregressive",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.matrix_inverse_tril",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.ordered",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.permute",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.power_transform",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.real_nvp",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.reshape",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.scale_tril",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.sigmoid",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.sinh_arcsinh",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.softmax_centered",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.softplus",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.softsign",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.square",
    "evergraph.tf.contrib.distributions.python.ops.bijectors.transform_diagonal",
    "evergraph.tf.python.ops.distributions.bijector",
)
