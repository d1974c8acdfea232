"""The distributions that only contrib has."""

import numpy as np
import tensorflow as tf
from probe import data, raises, show

TOLERANCE = 1e-3
ds = tf.contrib.distributions


def report(distribution, point, *statistics):
    print(type(distribution).__name__, distribution.batch_shape, distribution.event_shape)
    with tf.Session() as sess:
        show("log_prob", sess.run(distribution.log_prob(point)))
        for name in statistics:
            show(name, sess.run(distribution.sample(2, seed=3) if name == "sample" else getattr(distribution, name)()))


def case_multivariate_normals():
    tril = np.tril(data(2, 2)) + 2 * np.eye(2, dtype="float32")
    family = [
        ds.MultivariateNormalDiag(data(3, 2), [0.5, 2.0]),
        ds.MultivariateNormalDiag([1.0, 2.0], scale_identity_multiplier=3.0),
        ds.MultivariateNormalTriL(data(3, 2, seed=1), tril),
        ds.MultivariateNormalFullCovariance([0.0, 1.0], tril.dot(tril.T)),
    ]
    for each in family:
        report(each, data(2, 1, 2), "mean", "stddev", "covariance", "entropy", "sample")
    with tf.Session() as sess:
        for a, b in zip(family, family[1:] + family[:1]):
            show("kl", sess.run(ds.kl_divergence(a, b)))


def case_choices():
    logits = data(2, 3)
    report(ds.OneHotCategorical(logits), [[0, 1, 0], [1, 0, 0]], "mode", "entropy", "sample")
    report(ds.RelaxedOneHotCategorical(0.5, logits), [[0.2, 0.3, 0.5], [0.6, 0.1, 0.3]], "sample")
    report(ds.RelaxedBernoulli(0.5, probs=[0.2, 0.7]), [0.4, 0.9], "sample")
    raises("both", lambda: ds.RelaxedBernoulli(0.5, logits, logits))


def case_scalars_and_compounds():
    report(ds.Logistic([0.0, 1.0], 2.0), 0.5, "mean", "variance", "entropy", "sample")
    report(ds.Poisson([0.5, 3.5]), 2.0, "mean", "mode", "stddev")
    report(ds.Independent(ds.Normal(data(2, 3), 2.0)), data(3), "mean", "entropy", "sample")
    parts = [ds.MultivariateNormalDiag(data(2, 3, seed=seed)) for seed in range(2)]
    mixture = ds.Mixture(ds.Categorical(data(2, 2)), parts)
    report(mixture, data(2, 3), "mean", "entropy_lower_bound")
    report(ds.Mixture(ds.Categorical([0.0, 1.0]), [ds.Normal(0.0, 1.0), ds.Normal(3.0, 2.0)]), 1.0, "stddev")
    print(mixture.sample(4).shape)
    raises("count", lambda: ds.Mixture(ds.Categorical(data(2, 3)), parts))


def case_percentile():
    x = data(2, 3, 4)
    with tf.Session() as sess:
        for options in [{}, {"axis": 1, "interpolation": "lower"}, {"axis": [0, -1], "keep_dims": True}, {"keep_dims": True}]:
            show("percentile", sess.run([ds.percentile(x, q, **options) for q in (0, 30, 50.0, 100)]))


def case_seeded_mixture_samples():
    kinds = tf.contrib.distributions
    for is_static in (False, True):
        parts = [kinds.MultivariateNormalDiag(tf.fill([3, 2], center), [1.0, 2.0]) for center in (0.0, 9.0)]
        mixture = kinds.Mixture(kinds.Categorical(tf.zeros([3, 2])), parts, use_static_graph=is_static)
        samples = mixture.sample(2, seed=3)
        print(samples.shape, tf.Session().run(samples).tolist())
