"""`tf.contrib.distributions.bijectors`."""

from evergraph.contrib.distributions.bijectors.affine import Affine, AffineLinearOperator
from evergraph.contrib.distributions.bijectors.bijector import Bijector, ConditionalBijector
from evergraph.contrib.distributions.bijectors.chain import Chain, Inline, Invert
from evergraph.contrib.distributions.bijectors.elementwise import (
    AbsoluteValue,
    AffineScalar,
    Exp,
    Gumbel,
    Identity,
    Kumaraswamy,
    PowerTransform,
    Sigmoid,
    SinhArcsinh,
    Softplus,
    Softsign,
    Square,
)
from evergraph.contrib.distributions.bijectors.flows import (
    BatchNormalization,
    MaskedAutoregressiveFlow,
    RealNVP,
    masked_autoregressive_default_template,
    masked_dense,
    real_nvp_default_template,
)
from evergraph.contrib.distributions.bijectors.matrices import (
    CholeskyOuterProduct,
    FillTriangular,
    MatrixInverseTriL,
    ScaleTriL,
    TransformDiagonal,
)
from evergraph.contrib.distributions.bijectors.vectors import Ordered, Permute, Reshape, SoftmaxCentered
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
