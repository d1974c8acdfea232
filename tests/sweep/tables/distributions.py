"""Each distribution's samples, densities, statistics and divergences."""

import numpy as np
import tensorflow as tf

from tests.sweep import between, given, indices, normal, positive, sweep

D = tf.distributions
MOMENTS = "mean variance stddev"
TAILS = "prob log_prob cdf log_cdf survival_function log_survival_function"
COUNTS = given([[1.0, 0.0, 3.0], [2.0, 2.0, 0.0]])
SHARES = given([0.2, 0.5, 0.3])


def check(name, make, parameters, value, functions, statistics, divergence=False):
    def describe(x, *arguments):
        d = make(*arguments)
        results = [getattr(d, method)(x) for method in functions.split()]
        results += [getattr(d, method)() for method in statistics.split()]
        if divergence:
            other = make(*[0.5 * argument + 0.1 for argument in arguments])
            results += [D.kl_divergence(d, other), d.cross_entropy(other)]
        return results, d.batch_shape_tensor(), d.event_shape_tensor(), d.is_scalar_batch()

    def sample(*arguments):
        return make(*arguments).sample([2, 3], seed=7), make(*arguments).sample(seed=8)

    # The cumulative functions have no gradient with respect to shape parameters.
    gradients = int(name not in ("Beta", "StudentT"))
    sweep(name, describe, [(value, *parameters)], ops=False, gradients=gradients, shapes=("known",))
    sweep(name + "_sample", sample, [tuple(parameters)], ops="Multinomial" not in name and "count")


LOC_SCALE = [normal([2, 3]), positive([3])]
check("Normal", D.Normal, LOC_SCALE, normal([3]), TAILS, MOMENTS + " mode entropy", True)
check("Laplace", D.Laplace, LOC_SCALE, normal([3]), TAILS, MOMENTS + " mode entropy")
check(
    "StudentT",
    D.StudentT,
    [given([0.5, 1.5, 4.0]), normal([3]), positive([3])],
    normal([3]),
    TAILS,
    MOMENTS + " mode entropy",
)
check(
    "Uniform",
    D.Uniform,
    [between(-2, -1, [2, 3]), between(1, 2, [3])],
    between(-1, 1, [3]),
    TAILS,
    MOMENTS + " entropy",
)
check(
    "Gamma",
    D.Gamma,
    [between(0.5, 3, [2, 3]), positive([3])],
    positive([3]),
    TAILS,
    MOMENTS + " entropy",
    True,
)
check("Exponential", D.Exponential, [positive([2, 3])], positive([3]), TAILS, MOMENTS + " entropy", True)
check(
    "Beta", D.Beta, [between(0.5, 3, [3])] * 2, between(0.1, 0.9, [3]), TAILS, MOMENTS + " mode entropy", True
)
check(
    "Dirichlet",
    D.Dirichlet,
    [between(1.1, 3, [3])],
    SHARES,
    "prob log_prob",
    MOMENTS + " mode entropy covariance",
    True,
)
for key, chances in (("logits", normal([2, 3])), ("probs", SHARES)):
    for cls, value, functions, statistics in (
        (D.Bernoulli, indices([3], 2), "prob log_prob", MOMENTS + " mode entropy"),
        (D.Categorical, indices([4, 2], 3), "prob log_prob", "mode entropy"),
    ):
        name = cls.__name__ + "_" + key
        check(
            name, lambda p, cls=cls, key=key: cls(**{key: p}), [chances], value, functions, statistics, True
        )
check(
    "Multinomial", lambda x: D.Multinomial(4.0, x), [normal([3])], COUNTS, "log_prob", MOMENTS + " covariance"
)
check(
    "DirichletMultinomial",
    lambda a: D.DirichletMultinomial(4.0, a),
    [positive([2, 3])],
    COUNTS,
    "log_prob",
    MOMENTS + " covariance",
)

sweep("Categorical_cdf", lambda x, k: D.Categorical(x).cdf(k), [([2, 4], indices([2], 4))], ops=False)
sweep("Gamma_mode", lambda a: D.Gamma(a, 2.0).mode(), [given([0.5, 3.0])], ops=False)
sweep(
    "Gamma_strict_mode",
    lambda a: D.Gamma(a, 2.0, allow_nan_stats=False).mode(),
    [given([0.5]), given([3.0])],
    ops=False,
    gradients=0,
)
sweep(
    "Normal_validated",
    lambda s: D.Normal(0.0, s, True).stddev(),
    [given([-1.0]), given([1.0])],
    ops=False,
    gradients=0,
)
sweep(
    "Normal_far_tails",
    lambda x: D.Normal(0.0, 1.0).log_cdf(x),
    [given([-80.0, -12.5, -11.0, 0.0, 7.0])],
    ops=False,
)
sweep(
    "Normal_quantile",
    lambda p: D.Normal(np.float64(1), np.float64(2)).quantile(p),
    [given([1e-30, 0.01, 0.5, 0.9])],
    dtypes=("float64",),
    ops=False,
)
