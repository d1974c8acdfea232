"""Functions add as many ops as on 1.15.5, and so do their gradients: later random ops get the same seeds.

The sweep compares the functions that it can call. These are the others, and shapes that it does not try.
"""

import functools

import tensorflow as tf
from tensorflow import contrib

D, seq2seq = tf.distributions, contrib.seq2seq


def fed(dtype, *shape):
    return tf.placeholder(dtype, shape)


floats, ints, longs, truths, texts = (
    functools.partial(fed, dtype) for dtype in ("float32", "int32", "int64", "bool", "string")
)
any_floats, any_ints = (functools.partial(tf.placeholder, dtype) for dtype in ("float32", "int32"))
step = tf.train.get_or_create_global_step


def images():
    return floats(None, 8, 8, 3)


def variable(*shape, **options):
    return tf.get_variable(f"v{len(tf.global_variables())}", shape, **options)


def count(*builders):
    """For each builder, the number of ops, the seeds of those that draw, and the number with the gradients."""
    for number, build in enumerate(builders):
        with tf.Graph().as_default() as graph:
            tf.set_random_seed(1)
            results = [
                y for y in tf.nest.flatten(build()) if isinstance(y, tf.Tensor) and y.dtype.is_floating
            ]
            built = graph.get_operations()
            seeds = [op.get_attr("seed2") for op in built if "seed2" in op.node_def.attr]
            inputs = [op.outputs[0] for op in built if op.type == "Placeholder"]
            sources = [x for x in inputs if x.dtype.is_floating] + tf.trainable_variables()
            if results and sources:
                tf.gradients(results, sources)
            print(number, len(built), seeds, len(graph.get_operations()))


def case_metrics_of_open_shapes():
    count(
        lambda: tf.metrics.accuracy(any_ints(), ints(None)),
        lambda: tf.metrics.auc(floats(None), floats(None)),
        lambda: tf.metrics.mean_iou(ints(None, None), ints(None, None), 3),
        lambda: tf.metrics.mean_iou(ints(None), ints(None), 3, floats(None)),
        lambda: tf.metrics.mean_per_class_accuracy(ints(None), ints(None), 3),
        lambda: contrib.metrics.accuracy(ints(None), ints(None)),
        lambda: contrib.metrics.f1_score(floats(None), floats(None)),
        lambda: tf.assert_positive(floats(None)),
        lambda: tf.metrics.mean(any_floats(), any_floats()),
        lambda: tf.metrics.mean(floats(None), any_floats()),
        lambda: tf.metrics.accuracy(ints(None), any_ints()),
        lambda: tf.metrics.mean_per_class_accuracy(ints(None, None), ints(None, None), 3, floats(None, None)),
        lambda: tf.assert_negative(floats(None)),
        lambda: tf.assert_non_positive(floats(None)),
        lambda: tf.assert_non_negative(floats(None)),
    )


def case_crf():
    count(
        lambda: contrib.crf.crf_log_likelihood(floats(None, None, 3), ints(None, None), ints(None))[0],
        lambda: contrib.crf.crf_log_likelihood(floats(None, 5, 3), ints(None, 5), ints(None))[0],
        lambda: contrib.crf.crf_decode(floats(None, None, 3), floats(3, 3), ints(None)),
        lambda: contrib.crf.crf_decode(floats(None, 5, 3), floats(3, 3), ints(None)),
        lambda: contrib.crf.crf_log_likelihood(floats(None, 1, 3), ints(None, 1), ints(None))[0],
        lambda: contrib.crf.crf_log_likelihood(floats(2, 5, 3), longs(2, 5), longs(2))[0],
        lambda: contrib.crf.crf_decode(floats(None, 1, 3), floats(3, 3), ints(None)),
        lambda: contrib.crf.crf_multitag_sequence_score(
            floats(None, None, 3), truths(None, None, 3), ints(None), floats(3, 3)
        ),
    )


def gru():
    return tf.nn.rnn_cell.GRUCell(4)


def lstm():
    return tf.nn.rnn_cell.BasicLSTMCell(4)


def steps():
    return [floats(None, 4), floats(None, 4)]


def id_steps():
    return [ints(None), ints(None)]


def attend(mechanism, **options):
    return seq2seq.AttentionWrapper(gru(), mechanism, **options)


def decode(helper):
    cell = gru()
    decoder = seq2seq.BasicDecoder(cell, helper, cell.zero_state(2, tf.float32), tf.layers.Dense(5))
    return seq2seq.dynamic_decode(decoder)[0].rnn_output


def beam(cell=None, **options):
    cell = cell or gru()
    start = cell.zero_state(6, tf.float32)
    decoder = seq2seq.BeamSearchDecoder(
        cell, variable(5, 4), [1, 1], 2, start, 3, tf.layers.Dense(5), **options
    )
    return seq2seq.dynamic_decode(decoder, maximum_iterations=4)[0].predicted_ids


def case_decoders():
    count(
        lambda: contrib.rnn.LSTMBlockFusedCell(4)(floats(None, None, 4), dtype=tf.float32),
        lambda: contrib.rnn.LSTMBlockFusedCell(4)(
            floats(None, None, 4), dtype=tf.float32, sequence_length=ints(None)
        ),
        lambda: contrib.legacy_seq2seq.sequence_loss(steps(), id_steps(), [floats(None), floats(None)]),
        lambda: contrib.legacy_seq2seq.embedding_rnn_seq2seq(id_steps(), id_steps(), gru(), 5, 5, 4),
        lambda: contrib.legacy_seq2seq.embedding_rnn_seq2seq(
            id_steps(), id_steps(), gru(), 5, 5, 4, (variable(4, 5), variable(5)), truths()
        ),
        lambda: contrib.legacy_seq2seq.embedding_attention_seq2seq(id_steps(), id_steps(), lstm(), 5, 5, 4),
        lambda: contrib.legacy_seq2seq.embedding_attention_seq2seq(
            id_steps(),
            id_steps(),
            gru(),
            5,
            5,
            4,
            output_projection=(variable(4, 5), variable(5)),
            feed_previous=True,
        ),
        lambda: contrib.legacy_seq2seq.model_with_buckets(
            steps(),
            steps(),
            id_steps(),
            [floats(None), floats(None)],
            [(1, 1), (2, 2)],
            functools.partial(contrib.legacy_seq2seq.tied_rnn_seq2seq, cell=gru()),
        ),
        lambda: decode(seq2seq.SampleEmbeddingHelper(variable(5, 4), [1, 1], 2, 0.5)),
        lambda: decode(
            seq2seq.ScheduledEmbeddingTrainingHelper(floats(2, None, 4), ints(2), variable(5, 4), 0.5)
        ),
        lambda: decode(seq2seq.ScheduledOutputTrainingHelper(floats(2, None, 5), ints(2), 0.5)),
        lambda: beam(),
        lambda: beam(lstm(), length_penalty_weight=0.6),
        lambda: beam(
            attend(seq2seq.LuongAttention(4, floats(6, None, 4)), alignment_history=True),
            coverage_penalty_weight=0.1,
        ),
        lambda: decode(
            seq2seq.ScheduledOutputTrainingHelper(
                floats(2, None, 5), ints(2), 0.5, next_inputs_fn=tf.tanh, auxiliary_inputs=floats(2, None, 1)
            )
        ),
        lambda: decode(
            seq2seq.ScheduledOutputTrainingHelper(
                floats(2, None, 5), ints(2), 0.5, auxiliary_inputs=floats(2, None, 1)
            )
        ),
    )


def case_distributions():
    count(
        lambda: D.Bernoulli(floats(None, 2)).log_prob(floats(None, 2)),
        lambda: D.Bernoulli(floats(None, 2)).entropy(),
        lambda: D.Bernoulli(floats(None, 2)).mean(),
        lambda: D.Bernoulli(probs=floats(None, 2)).log_prob(floats(None, 2)),
        lambda: D.Bernoulli(probs=floats(None, 2)).entropy(),
        lambda: D.Bernoulli(probs=floats(None, 2)).mean(),
        lambda: D.Uniform(floats(None), floats(None)).log_prob(floats(None)),
        lambda: D.Uniform(floats(None), floats(None)).entropy(),
        lambda: D.Uniform(floats(None), floats(None)).mean(),
        lambda: D.Beta(floats(None), floats(None)).log_prob(floats(None)),
        lambda: D.Beta(floats(None), floats(None)).entropy(),
        lambda: D.Beta(floats(None), floats(None)).mean(),
        lambda: D.Gamma(floats(None), floats(None)).log_prob(floats(None)),
        lambda: D.Gamma(floats(None), floats(None)).entropy(),
        lambda: D.Gamma(floats(None), floats(None)).mean(),
        lambda: D.Dirichlet(floats(None, 3)).log_prob(floats(None, 3)),
        lambda: D.Dirichlet(floats(None, 3)).entropy(),
        lambda: D.Dirichlet(floats(None, 3)).mean(),
        lambda: D.Laplace(floats(None), floats(None)).log_prob(floats(None)),
        lambda: D.Laplace(floats(None), floats(None)).entropy(),
        lambda: D.Laplace(floats(None), floats(None)).mean(),
        lambda: D.Exponential(floats(None)).log_prob(floats(None)),
        lambda: D.Exponential(floats(None)).entropy(),
        lambda: D.Exponential(floats(None)).mean(),
        lambda: D.StudentT(floats(None), floats(None), floats(None)).log_prob(floats(None)),
        lambda: D.kl_divergence(D.Bernoulli(floats(None)), D.Bernoulli(floats(None))),
        lambda: D.kl_divergence(D.Beta(floats(None), floats(None)), D.Beta(floats(None), floats(None))),
        lambda: D.Bernoulli(floats(2)).log_prob(ints(2)),
    )


def case_contrib_losses_and_images():
    count(
        lambda: contrib.losses.softmax_cross_entropy(floats(None, 2), floats(None, 2)),
        lambda: contrib.losses.mean_squared_error(floats(None, 2), floats(None, 2), floats(None)),
        lambda: contrib.layers.unit_norm(floats(None, 3, 2), 1),
        lambda: tf.batch_scatter_update(variable(2, 3, 2), ints(2, 3, 1), floats(2, 3, 1)).op,
        lambda: contrib.nn.alpha_dropout(floats(None, 2), 0.5),
        lambda: tf.image.grayscale_to_rgb(floats(None, 8, 8, 1)),
        lambda: tf.image.resize_image_with_crop_or_pad(floats(8, 8, 3), 10, 10),
        lambda: tf.image.resize_image_with_crop_or_pad(images(), 6, 10),
        lambda: tf.image.resize_image_with_crop_or_pad(floats(None, None, 3), 10, 10),
        lambda: tf.image.resize_image_with_crop_or_pad(floats(None, None, None), ints(), ints()),
        lambda: tf.image.decode_image(texts()),
        lambda: tf.image.decode_image(texts(), 3),
        lambda: contrib.image.rotate(floats(8, 8, 3), floats()),
        lambda: tf.keras.constraints.max_norm()(floats(2, 2)),
        lambda: tf.keras.constraints.unit_norm()(floats(2, 2)),
        lambda: tf.keras.constraints.min_max_norm()(floats(2, 2)),
        lambda: contrib.losses.sparse_softmax_cross_entropy(floats(None, 3), ints(None)),
        lambda: contrib.losses.absolute_difference(floats(None), floats(None)),
        lambda: contrib.losses.sigmoid_cross_entropy(floats(None, 2), floats(None, 2), floats(None, 1)),
        lambda: contrib.losses.log_loss(floats(None, 2), floats(None, 2), floats(None, 2)),
        lambda: contrib.losses.compute_weighted_loss(floats(None, 2, 3), floats(None, 2)),
        lambda: contrib.losses.cosine_distance(floats(None, 2), floats(None, 2), 1),
        lambda: contrib.losses.hinge_loss(floats(None, 2), floats(None, 2)),
        lambda: tf.image.grayscale_to_rgb(floats(8, 8, 1)),
        lambda: tf.image.grayscale_to_rgb(any_floats()),
        lambda: contrib.image.rotate(images(), floats(None), "BILINEAR"),
        lambda: tf.image.decode_image(texts(), dtype=tf.float32, expand_animations=False),
    )


def loss():
    return tf.reduce_sum(tf.matmul(floats(None, 3), variable(3, 2)))


def sparse_loss(**options):
    return tf.reduce_sum(tf.gather(variable(5, 2, **options), ints(None)))


def keras_step(optimizer, is_sparse=False):
    layers = tf.keras.layers
    model = tf.keras.Sequential(
        [layers.Embedding(5, 2, input_length=1) if is_sparse else layers.Dense(2, input_shape=[3])]
    )
    model.compile(optimizer, "mse")
    model._make_train_function()


def case_optimizers():
    count(
        lambda: tf.train.AdagradDAOptimizer(0.1, step()).minimize(sparse_loss() + loss()),
        lambda: contrib.opt.LARSOptimizer(0.1).minimize(loss()),
        lambda: contrib.opt.ScipyOptimizerInterface(loss()),
        lambda: contrib.opt.LazyAdamOptimizer().minimize(sparse_loss()),
        lambda: contrib.opt.LazyAdamOptimizer().minimize(sparse_loss(use_resource=True)),
        lambda: contrib.opt.NadamOptimizer().minimize(sparse_loss()),
        lambda: contrib.opt.AdaMaxOptimizer().minimize(sparse_loss()),
        lambda: contrib.opt.AdamWOptimizer(0.1).minimize(sparse_loss()),
        lambda: contrib.opt.MomentumWOptimizer(0.1, 0.1, 0.9).minimize(sparse_loss()),
        lambda: tf.train.cosine_decay_restarts(0.1, step(), 10),
        lambda: tf.train.linear_cosine_decay(0.1, step(), 10),
        lambda: tf.train.noisy_linear_cosine_decay(0.1, step(), 10),
        lambda: keras_step("adam"),
        lambda: keras_step("adam", True),
        lambda: keras_step("sgd", True),
        lambda: keras_step("rmsprop", True),
        lambda: keras_step("adagrad", True),
        lambda: keras_step("adamax"),
        lambda: keras_step("nadam"),
        lambda: keras_step("adagrad"),
        lambda: keras_step("rmsprop"),
        lambda: keras_step(tf.keras.optimizers.RMSprop(centered=True), True),
        lambda: contrib.opt.NadamOptimizer().minimize(sparse_loss(use_resource=True)),
        lambda: contrib.opt.AdaMaxOptimizer().minimize(sparse_loss(use_resource=True)),
        lambda: contrib.opt.AdamWOptimizer(floats()).minimize(sparse_loss(use_resource=True) + loss()),
        lambda: keras_step("adadelta", True),
        lambda: keras_step("adamax", True),
        lambda: keras_step("nadam", True),
        lambda: keras_step(tf.keras.optimizers.SGD(momentum=0.9), True),
        lambda: keras_step(tf.keras.optimizers.RMSprop(momentum=0.9, centered=True), True),
    )


def slope(function, x):
    return tf.gradients(function(x), x)


def case_second_derivatives_of_batch_norm():
    count(
        lambda: slope(lambda x: tf.nn.fused_batch_norm(x, floats(3), floats(3))[0], images()),
        lambda: slope(
            lambda x: tf.nn.fused_batch_norm(
                x, floats(3), floats(3), floats(3), floats(3), is_training=False
            )[0],
            images(),
        ),
        lambda: slope(
            lambda x: tf.nn.fused_batch_norm(x, floats(8), floats(8), data_format="NCHW")[0], images()
        ),
        lambda: slope(
            lambda x: tf.nn.fused_batch_norm(
                x, floats(8), floats(8), floats(8), floats(8), is_training=False, data_format="NCHW"
            )[0],
            images(),
        ),
        lambda: slope(lambda x: tf.layers.batch_normalization(x, training=truths()), images()),
        lambda: slope(lambda x: tf.layers.batch_normalization(x, training=True), floats(2, 4, 4, 3)),
    )


def case_a_tape_in_a_graph():
    def taped(x, **options):
        weights = variable(3, 2, use_resource=True)
        with tf.GradientTape() as tape:
            tape.watch(x)
            error = tf.square(tf.matmul(x, weights) * 2.0 + 1.0 - floats(None, 2))
            y = error if options else tf.reduce_mean(error)
        tape.gradient(y, [x, weights], **options)

    count(
        lambda: taped(floats(None, 3)),
        lambda: taped(floats(4, 3)),
        lambda: taped(floats(None, 3), output_gradients=floats(None, 2)),
    )


def case_scheduled_sampling_draws_the_same_ids():
    tf.set_random_seed(2)
    helper = seq2seq.ScheduledEmbeddingTrainingHelper(
        tf.random_normal([2, 8, 4]), [8, 6], variable(5, 4), 0.5
    )
    cell = gru()
    decoder = seq2seq.BasicDecoder(cell, helper, cell.zero_state(2, tf.float32), tf.layers.Dense(5))
    ids = seq2seq.dynamic_decode(decoder, parallel_iterations=1)[0].sample_id
    later = tf.random_uniform([3])
    with tf.Session(config=tf.ConfigProto(intra_op_parallelism_threads=1)) as sess:
        sess.run(tf.global_variables_initializer())
        print(*(value.tolist() for value in sess.run([ids, later])))


def case_gradients_of_rarer_ops():
    count(
        lambda: tf.gather(floats(None, 3, 2), ints(None, 2), batch_dims=1),
        lambda: tf.gather(floats(None, 2, 3, 2), ints(None, 2, 2), batch_dims=2),
        lambda: tf.extract_image_patches(images(), [1, 2, 2, 1], [1] * 4, [1] * 4, "SAME"),
        lambda: tf.extract_volume_patches(floats(None, 4, 4, 4, 2), [1, 2, 2, 2, 1], [1] * 5, "SAME"),
        lambda: tf.linalg.sqrtm(floats(2, 2)),
        lambda: tf.abs(tf.signal.stft(floats(None, None), 6, 4)),
        lambda: tf.abs(tf.signal.stft(floats(None, None), ints(), ints())).op,
        lambda: tf.signal.inverse_stft(fed("complex64", None, None, 5), 6, 4),
    )


def case_the_default_fft_length_of_a_fed_frame_length():
    length = ints()
    bins = tf.shape(tf.signal.stft(tf.zeros([4096]), length, 4096, window_fn=None))[-1]
    with tf.Session() as sess:
        print([int(sess.run(bins, {length: size})) for size in (2, 3, 8, 9, 400, 512, 513, 1024, 4096)])


def case_buckets():
    bucketed = contrib.training.bucket_by_sequence_length
    count(
        lambda: bucketed(ints(), [floats(None)], 2, [3], dynamic_pad=True)[0],
        lambda: bucketed(ints(), [floats(None), ints()], [2, 3, 4], [3, 6], dynamic_pad=True)[0],
    )


def sparse_ids(dtype="int64"):
    return tf.SparseTensor(longs(None, 2), fed(dtype, None), longs(2))


def case_metrics_of_the_best_classes():
    metrics = tf.metrics
    count(
        lambda: metrics.precision_at_k(longs(None), floats(None, 5), 2),
        lambda: metrics.precision_at_k(longs(None, 3), floats(None, 5), 2, class_id=1),
        lambda: metrics.precision_at_k(sparse_ids(), floats(None, 5), 2, class_id=1),
        lambda: metrics.recall_at_k(longs(None, 3), floats(None, 5), 2, weights=floats(None)),
        lambda: metrics.recall_at_k(tf.placeholder("int64"), any_floats(), 2),
        lambda: metrics.recall_at_top_k(longs(None, 3), ints(None, 2)),
        lambda: metrics.average_precision_at_k(longs(None), floats(None, 5), 1),
        lambda: metrics.average_precision_at_k(longs(None, 3), floats(None, 5), 2, floats(None)),
        lambda: metrics.average_precision_at_k(sparse_ids(), floats(None, 5), 3),
    )


def case_average_precision_with_labels_that_are_no_class():
    scores, labels = [[0.1, 0.5, 0.3, 0.2], [0.4, 0.1, 0.2, 0.3]], tf.constant([[1, 7, -1], [2, 2, 0]], "int64")
    every = tf.where(tf.ones_like(labels, tf.bool))
    updates = [
        tf.metrics.average_precision_at_k(each, scores, 3)[1]
        for each in (labels, tf.SparseTensor(every, tf.reshape(labels, [-1]), [2, 3]))
    ]
    with tf.Session() as sess:
        sess.run(tf.local_variables_initializer())
        print([float(value) for value in sess.run(updates)])


def case_counts_and_one_hot_choices():
    families = contrib.distributions
    count(
        lambda: D.Multinomial(1.0, probs=floats(None, 3)).sample(),
        lambda: D.Multinomial(floats(), floats(3)).sample(4),
        lambda: D.Multinomial(2.0, floats(None, 3)).log_prob(floats(None, 3)),
        lambda: D.Multinomial(2.0, floats(None, 3)).mean(),
        lambda: families.OneHotCategorical(floats(None, 3)).sample(),
        lambda: families.OneHotCategorical(floats(3)).sample(2),
        lambda: families.Logistic(floats(None), floats(None)).sample(),
    )
    tf.set_random_seed(3)
    drawn = [D.Multinomial(9.0, [0.0, 1.0, 2.0]).sample(2), families.OneHotCategorical([0.0, 1.0]).sample(4)]
    with tf.Session(config=tf.ConfigProto(intra_op_parallelism_threads=1)) as sess:
        print([each.tolist() for each in sess.run(drawn)])


def case_ctc_and_linear_operators():
    diagonal, triangle = tf.linalg.LinearOperatorDiag, tf.linalg.LinearOperatorLowerTriangular
    count(
        lambda: tf.nn.ctc_unique_labels(ints(None, None)),
        lambda: tf.nn.ctc_loss_v2(sparse_ids("int32"), floats(None, None, 5), None, ints(None), blank_index=0),
        lambda: tf.nn.ctc_loss_v2(sparse_ids("int32"), floats(None, None, 5), None, ints(None), blank_index=-1),
        lambda: diagonal(floats(None, 3)).solve(floats(None, 3, 2)),
        lambda: triangle(floats(None, 3, 3)).solvevec(floats(None, 3)),
        lambda: triangle(floats(None, 3, 3)).log_abs_determinant(),
        lambda: triangle(floats(None, 3, 3)).batch_shape_tensor(),
        lambda: tf.linalg.LinearOperatorFullMatrix(floats(None, 3, 3)).shape_tensor(),
    )


def case_gradient_rules_that_the_sweep_cannot_list():
    raw = tf.raw_ops

    def spectrum():
        return tf.complex(floats(None, 4, 4), floats(None, 4, 4))

    def cudnn(op, **more):
        states = {"input_h": floats(1, None, 2), "input_c": floats(1, None, 2)}
        return op(input=floats(None, None, 3), params=floats(56), **states, **more)[:3]

    builders = [
        lambda: tf.signal.irfft2d(spectrum()),
        lambda: raw.InvGrad(y=floats(None), dy=floats(None)),
        lambda: raw.MatrixDiagPartV2(input=floats(None, 3, 3), k=0, padding_value=0.0),
        lambda: raw.MatrixDiagPartV2(input=floats(None, None, 3), k=0, padding_value=0.0),
        lambda: raw.MatrixDiagV2(diagonal=floats(None, 3), k=0, num_rows=-1, num_cols=-1, padding_value=0.0),
        lambda: variable(2, use_resource=True).read_value(),
        lambda: raw.RefSwitch(data=variable(2)._ref(), pred=truths())[1],
        lambda: raw.RefIdentity(input=variable(2)._ref()),
        lambda: contrib.image.transform(images(), floats(8)),
        lambda: contrib.rnn.GRUBlockCellV2(2)(floats(None, 3), floats(None, 2))[0],
        lambda: tf.while_loop(lambda i, x: i < 2, lambda i, x: (i + 1, x * 2), [0, variable()._ref()])[1],
        lambda: cudnn(raw.CudnnRNN),
        lambda: cudnn(raw.CudnnRNNV2),
        lambda: cudnn(raw.CudnnRNNV3, sequence_lengths=ints(None)),
    ]
    for build in builders:
        with tf.Graph().as_default() as graph:
            results = build()
            built = graph.get_operations()
            inputs = [op.outputs[0] for op in built if op.type == "Placeholder"]
            tf.gradients(results, [x for x in inputs if x.dtype.is_floating] + tf.trainable_variables())
            added = [op.type for op in graph.get_operations()[len(built) :]]
            print(*(sorted(added) if "LoopCond" in added else added))  # A loop's come in another order.

    def second_derivative(op):
        x, scale, offset = images(), floats(3), floats(3)
        y = op(x=x, scale=scale, offset=offset, mean=[], variance=[])[0]
        return tf.gradients(y, [x, scale, offset], images())

    count(
        lambda: second_derivative(raw.FusedBatchNorm),
        lambda: second_derivative(raw.FusedBatchNormV2),
    )
