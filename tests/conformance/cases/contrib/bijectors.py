"""Bijectors and transformed distributions."""

import numpy as np
import tensorflow as tf
from probe import data, names, raises, show

TOLERANCE = 1e-3
ds = tf.contrib.distributions
bs = ds.bijectors
TRIL = np.tril(data(2, 3, 3)) * 0.3 + 2 * np.eye(3, dtype="float32")
UNIT = 1 / (1 + np.exp(data(2, 3)))


def set_weights(sess):
    print(names(tf.global_variables()))
    sess.run(tf.global_variables_initializer())
    for seed, variable in enumerate(tf.global_variables()):
        drawn = 0.4 * data(*variable.shape.as_list(), seed=seed)
        if "kernel" in variable.name:
            drawn *= sess.run(variable) != 0
        variable.load(np.exp(drawn) if "normalization" in variable.name else drawn, sess)


def report(bijector, value, rows=None):
    """Both directions on fresh tensors, which the cache does not know."""
    low, high = bijector.forward_min_event_ndims, bijector.inverse_min_event_ndims
    print(bijector.name, low, high, bijector.is_constant_jacobian)
    x = tf.placeholder_with_default(value, (rows,) + value.shape[1:])
    y = bijector.forward(x)
    results = [y, bijector.inverse(tf.identity(y))]
    for extra in (0, 1):
        results.append(bijector.forward_log_det_jacobian(tf.identity(x), low + extra))
        results.append(bijector.inverse_log_det_jacobian(tf.identity(y), high + extra))
    print([each.shape.as_list() for each in results[:2]], bijector.inverse(y) is x)
    event = tf.TensorShape(value.shape[1:])
    shapes = [bijector.forward_event_shape_tensor(event.as_list()), bijector.inverse_event_shape_tensor(tf.shape(y)[1:])]
    print(bijector.forward_event_shape(event), bijector.inverse_event_shape(y.shape[1:]))
    results += tf.gradients(tf.reduce_sum(tf.sin(y)) + tf.reduce_sum(results[3]), x)
    # 1.15.5's graph optimizer loses a sign in these graphs.
    config = tf.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.Session(config=config) as sess:
        if tf.global_variables():
            set_weights(sess)
        for each in sess.run(results + shapes):
            show("", each)


def case_elementwise():
    for each in [bs.Identity(), bs.Exp(), bs.Sigmoid(), bs.Softplus(), bs.Softplus(-0.5), bs.Softsign(), bs.AffineScalar(1.0, [2.0, -3.0, 4.0]), bs.AffineScalar(scale=2.0), bs.Gumbel(0.3, 2.0), bs.SinhArcsinh(0.2, [1.0, 2.0, 0.5]), bs.Invert(bs.Invert(bs.Exp()))]:
        report(each, data(2, 3))
    for each in [bs.Square(), bs.PowerTransform(0.3), bs.Kumaraswamy(2.0, [0.5, 1.0, 3.0]), bs.Invert(bs.Sigmoid())]:
        report(each, UNIT)


def case_vectors_and_matrices():
    report(bs.Permute([2, 0, 1]), data(2, 3))
    report(bs.Reshape([3, 2], [6]), data(2, 6))
    report(bs.Ordered(), np.sort(data(2, 3)))
    report(bs.SoftmaxCentered(), data(2, 3))
    for each in [bs.FillTriangular(), bs.FillTriangular(upper=True), bs.ScaleTriL()]:
        report(each, data(2, 6))
    for each in [bs.CholeskyOuterProduct(), bs.MatrixInverseTriL(), bs.TransformDiagonal(bs.Exp())]:
        report(each, TRIL, 2)


def case_affine():
    shift, diag = [1.0, 2.0, 3.0], [2.0, -1.0, 0.5]
    for options in [{}, dict(scale_identity_multiplier=2.0), dict(scale_diag=diag), dict(scale_diag=diag, scale_identity_multiplier=3.0), dict(scale_tril=TRIL), dict(scale_tril=TRIL[0], scale_diag=diag, validate_args=True), dict(scale_diag=np.abs(np.float32(diag)), scale_perturb_factor=data(3, 2), scale_perturb_diag=[1.0, 2.0])]:
        report(bs.Affine(shift, **options), data(2, 3))
    report(bs.AffineLinearOperator(shift, tf.linalg.LinearOperatorLowerTriangular(TRIL[0])), data(2, 3))


def case_chains():
    report(bs.Chain([bs.Exp(), bs.Affine(scale_tril=TRIL[0]), bs.Softplus()]), data(2, 3))
    report(bs.Chain([bs.CholeskyOuterProduct(), bs.ScaleTriL(), bs.AffineScalar(scale=2.0)]), data(2, 3))
    report(bs.Chain(), data(2, 3))
    report(bs.Inline(tf.exp, tf.log, lambda y: -tf.log(y), lambda x: x, forward_min_event_ndims=0), data(2, 3))


def case_real_nvp():
    report(bs.RealNVP(1, bs.real_nvp_default_template([4, 3], name="ignored")), data(2, 3))
    report(bs.RealNVP(2, bs.real_nvp_default_template([4], shift_only=True)), data(2, 3))


def case_masked_autoregressive_flow():
    report(bs.MaskedAutoregressiveFlow(bs.masked_autoregressive_default_template([7, 6], log_scale_max_clip=0.1)), data(2, 3))
    report(bs.MaskedAutoregressiveFlow(bs.masked_autoregressive_default_template([6], True, name="made"), unroll_loop=True), data(2, 3))


def case_batch_normalization():
    report(bs.BatchNormalization(training=False), data(4, 3), 4)
    report(bs.BatchNormalization(), data(4, 3), 4)


def case_training_a_flow_keeps_its_mask():
    flow = bs.Chain([bs.MaskedAutoregressiveFlow(bs.masked_autoregressive_default_template([4])), bs.Permute([1, 0]), bs.RealNVP(1, bs.real_nvp_default_template([3]))])
    model = ds.TransformedDistribution(ds.Normal(0.0, 1.0), flow, event_shape=[2])
    loss = -tf.reduce_mean(model.log_prob(data(8, 2)))
    step = tf.train.GradientDescentOptimizer(0.05).minimize(loss)
    with tf.Session() as sess:
        set_weights(sess)
        for _ in range(3):
            show("loss", sess.run(loss))
            sess.run(step)
        show("kernel", sess.run(tf.global_variables()[0]))
        show("sample", sess.run(model.sample(2, seed=1)))


def case_subclass_without_an_inverse_scores_its_own_samples():
    class _PlanarFlow2D(bs.Bijector):
        def __init__(self):
            super().__init__(forward_min_event_ndims=0)

        def _forward(self, x):
            return x + tf.tanh(x)

        def _forward_log_det_jacobian(self, x):
            return tf.log(2 - tf.tanh(x) ** 2)

    flow = _PlanarFlow2D()
    print(flow.name, flow.dtype, flow.graph_parents, flow.validate_args)
    model = ds.TransformedDistribution(ds.MultivariateNormalDiag([0.0, 1.0]), flow)
    sample = model.sample([2, 1], seed=2)
    flow.forward_log_det_jacobian(flow.inverse(sample), 1)
    show("log_prob", tf.Session().run(model.log_prob(sample)))
    raises("elsewhere", lambda: model.log_prob([0.0, 0.0]))


def case_transformed_distributions():
    normal, batch = ds.Normal(0.5, 2.0), ds.Normal([0.0, 1.0], [1.0, 2.0])
    models = [
        (ds.TransformedDistribution(batch, bs.Exp()), UNIT.T),
        (ds.TransformedDistribution(batch), UNIT.T),
        (ds.TransformedDistribution(normal, bs.Affine(scale_tril=TRIL), [2], [3]), UNIT),
        (ds.TransformedDistribution(batch, bs.Affine(scale_tril=TRIL), event_shape=[3]), data(4, 2, 3)),
        (ds.TransformedDistribution(normal, bs.AffineScalar(1.0, 3.0), batch_shape=[3]), UNIT),
        (ds.TransformedDistribution(normal, bs.SoftmaxCentered(), event_shape=[2]), UNIT / UNIT.sum(1, keepdims=True)),
        (ds.TransformedDistribution(normal, bs.AbsoluteValue()), UNIT),
    ]
    with tf.Session() as sess:
        for model, point in models:
            print(model.batch_shape, model.event_shape, sess.run(model.event_shape_tensor()).tolist())
            calls = [lambda: model.sample([2, 1], seed=4), model.entropy, model.mean]
            calls += [lambda name=name: getattr(model, name)(point) for name in "log_prob prob cdf log_cdf survival_function log_survival_function quantile".split()]
            for call in calls:
                try:
                    result = call()
                except NotImplementedError:
                    print("not implemented")
                else:
                    show(str(result.shape), sess.run(result))


def case_conditions():
    class Shift(bs.ConditionalBijector):
        def __init__(self):
            super().__init__(forward_min_event_ndims=0)

        def _forward(self, x, by):
            return x + by

        def _inverse(self, y, by):
            return y - by

        def _inverse_log_det_jacobian(self, y, by):
            return tf.constant(0.0)

    shift = Shift()
    model = ds.ConditionalTransformedDistribution(ds.Normal(0.0, 1.0), shift)
    x = tf.constant([1.0, 2.0])
    with tf.Session() as sess:
        for by in (1.0, 5.0):
            show("log_prob", sess.run(model.log_prob(x, bijector_kwargs={"by": by})))
            show("sample", sess.run(model.sample(2, seed=1, bijector_kwargs={"by": by})))


def case_bad_arguments():
    run = tf.Session().run
    raises("rank", lambda: bs.Permute([1, 0]).forward_log_det_jacobian([1.0, 2.0], 0), "must be larger than")
    raises("permutation", lambda: bs.Permute([1, 1]))
    raises("dtype", lambda: bs.Affine([1.0]).forward(np.ones(1)))
    raises("no ranks", lambda: bs.Inline(tf.exp))
    raises("not injective", lambda: bs.Chain([bs.AbsoluteValue()]))
    raises("override", lambda: ds.TransformedDistribution(ds.Normal([0.0], 1.0), batch_shape=[2]))
    raises("reshape", lambda: bs.Reshape([2, 2], [4]).forward(data(2, 5)))
    raises("masked", lambda: bs.RealNVP(2, None).forward(data(1, 2)))
    fed = tf.placeholder_with_default([-2.0], [1])
    for each in [bs.Exp, bs.Square, bs.Softsign]:
        raises(each.__name__, lambda: run(each(validate_args=True).inverse(fed)))
    show("fed rank", run(bs.Exp().forward_log_det_jacobian(data(2, 3), tf.placeholder_with_default(1, []))))


def case_matrix_helpers():
    run, hidden = tf.Session().run, tf.placeholder_with_default(data(2, 6), None)
    for upper in (False, True):
        filled = ds.fill_triangular(hidden, upper)
        show("filled", run(filled))
        show("back", run(ds.fill_triangular_inverse(ds.fill_triangular(data(6), upper), upper)))
    raises("length", lambda: ds.fill_triangular(data(5)))
    show("tridiag", run(ds.tridiag([1.0, 2.0], [3.0, 4.0, 5.0], [6.0, 7.0])))
    show("diagonal", run(ds.matrix_diag_transform(data(2, 2), tf.exp)))
    show("softplus_inverse", run(ds.softplus_inverse([1e-20, 0.5, 200.0])))
    show("weighted", run(ds.reduce_weighted_logsumexp(data(2, 3), [1.0, -4.0, 0.0], 1, return_sign=True)))
    show("unweighted", run(ds.reduce_weighted_logsumexp(data(2, 3), keep_dims=True)))


def case_bijector_transforms_a_normal():
    distributions = tf.contrib.distributions
    log_normal = distributions.TransformedDistribution(
        distributions.Normal(0.0, 1.0), distributions.bijectors.Exp()
    )
    with tf.Session() as session:
        show("log_prob", session.run(log_normal.log_prob([0.5, 2.0])))
