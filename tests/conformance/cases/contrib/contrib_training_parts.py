"""contrib's optimizers, losses and metrics, and slim's training and evaluation loops."""

import numpy as np
import tensorflow as tf
import tensorflow.contrib.slim as slim
from probe import data, names, raises, show

TOLERANCE = 1e-3
opt = tf.contrib.opt


def case_optimizers_dense_and_sparse():
    makers = [
        lambda: opt.NadamOptimizer(0.1),
        lambda: opt.LazyAdamOptimizer(0.1),
        lambda: opt.AdaMaxOptimizer(0.1),
        lambda: opt.AdamWOptimizer(0.1, 0.05),
        lambda: opt.MomentumWOptimizer(0.1, 0.05, 0.5),
        lambda: opt.extend_with_decoupled_weight_decay(tf.train.RMSPropOptimizer)(0.1, learning_rate=0.1),
        lambda: opt.AddSignOptimizer(0.3, sign_decay_fn=lambda step: 0.5),
        lambda: opt.PowerSignOptimizer(0.3),
        lambda: opt.LARSOptimizer(0.1, eeta=0.5, weight_decay=0.1),
        lambda: opt.LARSOptimizer(0.1, skip_list=["w"], use_nesterov=True),
    ]
    for number, make in enumerate(makers):
        for resource in (False, True):
            with tf.Graph().as_default(), tf.Session() as sess:
                w = tf.Variable([1.0, -2.0], name="w", use_resource=resource)
                table = tf.Variable([1.0, -2.0, 3.0], name="table", use_resource=resource and number not in (0, 6, 7))
                rows = tf.placeholder(tf.int32, [2])
                # The gradients do not read the variables, since on 1.15.5 that races with weight decay.
                slopes = tf.cast(rows, tf.float32) - 0.7
                train = make().minimize(tf.reduce_sum(slopes * (w + tf.gather(table, rows))))
                sess.run(tf.global_variables_initializer())
                for fed in ([0, 0], [1, 2], [0, 1]):
                    sess.run(train, {rows: fed})
                show(str(number), np.concatenate(sess.run([w, table])))
                print(names(tf.global_variables()))


def case_swapping_saver_stores_averages():
    w = tf.Variable(1.0, name="w")
    optimizer = opt.MovingAverageOptimizer(tf.train.GradientDescentOptimizer(0.25), 0.5)
    raises("too early", optimizer.swapping_saver)
    train = optimizer.minimize(w * w)
    raises("no average", lambda: optimizer.swapping_saver([w]))
    saver = optimizer.swapping_saver()
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        sess.run(train)
        path = saver.save(sess, "./m")
    for key, _ in tf.train.list_variables(path):
        show(key, tf.train.load_variable(path, key))


def case_scipy_with_constraints():
    v = tf.Variable([7.0, 7.0])
    optimizer = opt.ScipyOptimizerInterface(
        tf.reduce_sum(v * v), equalities=[v[1] - 1.0], inequalities=[v[0] - 2.0], method="SLSQP"
    )
    with tf.Session() as sess:
        sess.run(v.initializer)
        optimizer.minimize()
        show("v", sess.run(v))
        raises("bounds", opt.ScipyOptimizerInterface(v[0], bounds=[]).minimize, "var_to_bounds")


def case_losses_take_predictions_first():
    x, onehot = tf.constant(data(2, 3)), tf.constant([[0.0, 1, 0], [1, 0, 0]])
    losses = slim.losses
    results = [losses.hinge_loss(x, onehot)]
    for weights in (1.0, [2.0, 0.0], [[2.0], [1.0]]):
        results += [
            losses.absolute_difference(x, onehot, weights),
            losses.mean_squared_error(x, onehot, weights),
            losses.log_loss(tf.sigmoid(x), onehot, weights),
            losses.cosine_distance(x, onehot, 1, weights),
            losses.sigmoid_cross_entropy(x, onehot, weights, 0.1),
            losses.softmax_cross_entropy(x, onehot, weights, 0.1),
            losses.sparse_softmax_cross_entropy(x, tf.constant([1, 0]), weights),
        ]
    with tf.Session() as sess:
        for value in sess.run(results + [losses.get_total_loss()]):
            show("loss", value)


def case_streaming_metrics():
    x, y = tf.placeholder(tf.float32, [4]), tf.placeholder(tf.float32, [4])
    metrics, whole = slim.metrics, lambda t: tf.cast(t > 0, tf.int64)
    values, updates = metrics.aggregate_metric_map({
        "precision": metrics.streaming_precision(whole(x), whole(y)),
        "auc": metrics.streaming_auc(tf.sigmoid(x), whole(y)),
        "iou": metrics.streaming_mean_iou(whole(x), whole(y), 2),
        "mean": metrics.streaming_mean(x),
        "at_k": metrics.streaming_recall_at_k(tf.stack([x, y], 1), whole(y), 1),
        "covariance": metrics.streaming_covariance(x, y, tf.constant([1.0, 2, 0, 1])),
        "pearson": metrics.streaming_pearson_correlation(x, y),
    })
    print(names(tf.local_variables()))
    with tf.Session() as sess:
        sess.run(tf.local_variables_initializer())
        for seed in range(3):
            feed = {x: data(4, seed=seed), y: data(4, seed=seed + 5)}
            show("update", sess.run(updates, feed)["pearson"])
        for key, value in sorted(sess.run(values).items()):
            show(key, value)
        show("accuracy", sess.run(metrics.accuracy(whole(x), whole(y), tf.constant([1.0, 2, 0, 1])), feed))


def case_train_resumes_and_evaluates():
    for steps in (2, 5):
        with tf.Graph().as_default():
            w = slim.model_variable("w", initializer=4.0, use_resource=True)
            train = slim.learning.create_train_op(
                w * w, tf.train.GradientDescentOptimizer(0.1), gradient_multipliers={"w": 0.5}, summarize_gradients=True
            )
            print(names(tf.get_collection("summaries")))
            show("loss", slim.learning.train(train, "run", number_of_steps=steps))
            print(tf.train.latest_checkpoint("run"))
    w = slim.model_variable("w", [])
    slim.model_analyzer.analyze_vars([w], print_info=True)
    mean, update = slim.metrics.streaming_mean(w)
    tf.summary.scalar("mean", mean)
    slim.get_or_create_global_step()
    options = dict(num_evals=3, eval_op=update, final_op=[mean, tf.local_variables()[1]])
    show("once", slim.evaluation.evaluate_once("", "run/model.ckpt-5", "eval", **options))


def case_swapping_saver_keeps_partitioned_variables_whole():
    halves = tf.fixed_size_partitioner(2)
    weights = tf.get_variable("weights", [4], initializer=tf.ones_initializer(), partitioner=halves)
    optimizer = tf.contrib.opt.MovingAverageOptimizer(tf.train.GradientDescentOptimizer(0.1), 0.5)
    step = optimizer.minimize(tf.nn.l2_loss(weights))
    saver, sess = optimizer.swapping_saver(), tf.Session()
    sess.run(tf.global_variables_initializer())
    sess.run(step)
    path = saver.save(sess, "./model")
    for key, _ in tf.train.list_variables(path):
        print(key, tf.train.load_variable(path, key))


def case_sparse_nadam_on_a_resource_variable():
    table = tf.Variable([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]], use_resource=True)
    rows = tf.placeholder(tf.int32, [None])
    step = tf.contrib.opt.NadamOptimizer(0.1).minimize(tf.gather(table, rows) * [1.0, -2.0])
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    for fed in ([0, 0, 2], [1], [2, 0]):
        sess.run(step, {rows: fed})
    print(sess.run(table).tolist())
