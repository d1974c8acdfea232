"""Every quantity of contrib's further distributions, or that it has none."""

import numpy as np
import tensorflow as tf
from probe import data, names, raises, show

TOLERANCE = 1e-3
ds = tf.contrib.distributions
FUNCTIONS = "log_prob prob cdf log_cdf survival_function".split()
STATISTICS = "entropy mean mode variance stddev covariance sample".split()
TRIL = np.tril(data(2, 2, 2)) * 0.3 + np.eye(2, dtype="float32")


def report(distribution, point, without="", parameter=None):
    print(type(distribution).__name__, distribution.batch_shape, distribution.event_shape)
    arguments = {"sample": (2, 3), "quantile": (0.3,), **dict.fromkeys(FUNCTIONS, (point,))}
    results = {}
    for name in FUNCTIONS + ["quantile"] + STATISTICS:
        if name not in without.split():
            try:
                results[name] = getattr(distribution, name)(*arguments.get(name, ()))
            except NotImplementedError:
                pass
    if parameter is not None:
        results["gradient"] = tf.gradients(results["log_prob"], parameter)[0]
    for name, value in tf.Session().run(results).items():
        show("{} {}".format(name, results[name].shape), value)


def case_counts():
    logits = tf.constant([-0.5, 1.0])
    report(ds.Binomial([3.0, 5.0], logits), [3.0, 2.0], parameter=logits)
    report(ds.NegativeBinomial([0.5, 5.0], logits), [0.0, 2.0], parameter=logits)
    report(ds.Geometric(logits), [[0.0], [2.5]], parameter=logits)
    raises("support", lambda: tf.Session().run(ds.Binomial(2.0, probs=0.5, validate_args=True).prob(tf.placeholder_with_default(3.0, []))))


def case_continuous():
    p = tf.constant([1.5, 3.0])
    for each in [ds.Cauchy(1.0, p), ds.HalfNormal(p), ds.Chi2(p), ds.InverseGamma(p, 2.0), ds.SinhArcsinh(1.0, p, 0.3, 1.5), ds.SinhArcsinh(0.0, p, distribution=ds.Laplace(0.0, 1.0))]:
        report(each, [0.2, 0.7], parameter=p)


def case_kumaraswamy():
    p = tf.constant([1.5, 3.0])
    report(ds.Kumaraswamy(p, 2.0), [0.2, 0.7], "entropy", p)


def case_softplus_parameters():
    p = [-1.5, 3.5]
    for name, count in [("BetaWithSoftplusConcentration", 2), ("Chi2WithAbsDf", 1), ("ExponentialWithSoftplusRate", 1), ("GammaWithSoftplusConcentrationRate", 2), ("InverseGammaWithSoftplusConcentrationRate", 2), ("LaplaceWithSoftplusScale", 2), ("MultivariateNormalDiagWithSoftplusScale", 2), ("NormalWithSoftplusScale", 2), ("StudentTWithAbsDfSoftplusScale", 3)]:
        each = getattr(ds, name)(*[p] * count)
        show(type(each).__name__, tf.Session().run(each.log_prob([0.2, 0.7])))


def case_vectors():
    loc = tf.constant(data(3, 2))
    report(ds.VectorExponentialDiag(loc, [1.0, 2.0]), [3.0, 4.0], parameter=loc)
    report(ds.VectorLaplaceDiag(loc, scale_identity_multiplier=2.0), [3.0, 4.0], parameter=loc)
    report(ds.VectorSinhArcsinhDiag(loc, [1.0, 2.0], skewness=0.2, tailweight=[1.0, 2.0]), [3.0, 4.0], parameter=loc)
    report(ds.MultivariateNormalDiagPlusLowRank(loc, [1.0, 2.0], 0.5, data(2, 1), [2.0]), [3.0, 4.0], parameter=loc)
    report(ds.OneHotCategorical(loc), [0, 1])


def case_deterministic():
    report(ds.Deterministic([1.0, 2.0], atol=0.1), [1.05, 1.5])
    report(ds.VectorDeterministic([[1.0, 2.0], [1.0, 3.0]], rtol=0.1), [1.05, 2.1])


def case_same_family():
    logits = tf.constant(data(2, 3))
    # 1.15.5 ignores the seed of these samples.
    for picker in (ds.Categorical(logits), ds.Categorical(logits[0])):
        report(ds.MixtureSameFamily(picker, ds.Normal(data(2, 3, seed=1), 2.0)), 0.5, "sample", logits)
    mixture = ds.MixtureSameFamily(ds.Categorical(logits), ds.MultivariateNormalDiag(data(2, 3, 2), [1.0, 2.0]))
    report(mixture, [0.5, 1.0], "sample", logits)
    draws, mean = tf.Session().run([mixture.sample(20000), mixture.mean()])
    print(mixture.sample([4, 5]).shape, np.abs(draws.mean(0) - mean).max() < 0.2)
    raises("sizes", lambda: ds.MixtureSameFamily(ds.Categorical([0.0, 1.0]), ds.Normal(data(3), 1.0)))


def case_poisson_lognormal():
    for scheme in (ds.quadrature_scheme_lognormal_quantiles, ds.quadrature_scheme_lognormal_gauss_hermite):
        report(ds.PoissonLogNormalQuadratureCompound(tf.constant([0.0, -0.5]), 0.5, 5, scheme), 2.0, "cdf log_cdf survival_function")


def case_wrappers():
    loc = tf.constant([0.3, 2.0])
    report(ds.QuantizedDistribution(ds.Logistic(loc, 2.0), -1.0, 3.0), [[-1.0], [1.0], [3.0]], parameter=loc)
    report(ds.BatchReshape(ds.MultivariateNormalDiag(data(4, 2), data(4, 2) ** 2 + 1), [2, 2]), data(3, 2, 2, 2))
    report(ds.Autoregressive(lambda x: ds.Independent(ds.Normal(tf.cumsum(x, -1, exclusive=True), 1.0), 1), tf.zeros(3)), data(2, 3))


def case_wishart():
    scale = tf.constant(TRIL[0])
    report(ds.WishartCholesky(4.0, scale), TRIL[1].dot(TRIL[1].T), parameter=scale)
    full = ds.WishartFull([4.0, 5.0], TRIL @ TRIL.transpose(0, 2, 1))
    report(full, TRIL @ TRIL.transpose(0, 2, 1), "mean mode variance stddev")
    show("", tf.Session().run([full.mean_log_det(), full.log_normalization()]))
    report(ds.WishartCholesky(4.0, scale, True), TRIL[1], "stddev")
    raises("df", lambda: ds.WishartCholesky(1.0, scale))


def case_helpers():
    sess, stream = tf.Session(), ds.SeedStream(3, "salt")
    print(str(stream())[:9] + "x", str(stream())[:9] + "x", ds.SeedStream(None, "salt")())
    for options in [{}, dict(axis=0, max_lags=1, center=False), dict(normalize=False, max_lags=9)]:
        result = ds.auto_correlation(data(3, 5), **options)
        show(str(result.shape), sess.run(result))
    for update in (ds.normal_conjugates_known_scale_posterior, ds.normal_conjugates_known_scale_predictive):
        normal = update(ds.Normal(1.0, 2.0), 0.5, tf.constant(3.0), 4)
        show("normal", sess.run([normal.loc, normal.scale]))
    moving = ds.moving_mean_variance(tf.constant([1.0, 3.0]), 0.9)
    print(names(tf.global_variables()))
    log_mean = ds.assign_log_moving_mean_exp(tf.Variable([0.0, 1.0]), [2.0, 3.0], 0.8)
    sess.run(tf.global_variables_initializer())
    for _ in range(2):
        show("moving", sess.run([*moving, log_mean]))
