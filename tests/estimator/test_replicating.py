import numpy as np
import pytest
import tensorflow as tf

X = np.arange(8, dtype=np.float32).reshape(8, 1) / 8


def model_fn(features, labels, mode):
    output = tf.layers.dense(features, 1, kernel_initializer=tf.ones_initializer())
    loss = tf.losses.mean_squared_error(labels, output)
    if mode == tf.estimator.ModeKeys.EVAL:
        return tf.estimator.EstimatorSpec(mode, loss=loss, eval_metric_ops={"x": tf.metrics.mean(features)})
    train = tf.train.MomentumOptimizer(0.1, 0.5).minimize(loss, tf.train.get_global_step())
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train)


def batches(size):
    return lambda: tf.data.Dataset.from_tensor_slices((X, 3 * X)).batch(size)


def test_two_replicas_match_one_with_twice_the_batch(tmp_path):
    strategy = tf.distribute.MirroredStrategy(["/cpu:0", "/cpu:1"])
    config = tf.estimator.RunConfig(train_distribute=strategy, eval_distribute=strategy)

    mirrored = tf.estimator.Estimator(model_fn, tmp_path / "two", config).train(batches(2))
    alone = tf.estimator.Estimator(model_fn, tmp_path / "one").train(batches(4))

    assert mirrored.get_variable_names() == alone.get_variable_names()
    for name in alone.get_variable_names():
        np.testing.assert_allclose(mirrored.get_variable_value(name), alone.get_variable_value(name), 1e-5)
    assert mirrored.evaluate(batches(2)) == pytest.approx(alone.evaluate(batches(4)), 1e-5)


def test_asking_for_a_tpu_says_how_to_do_without():
    with pytest.raises(NotImplementedError, match="use_tpu=False"):
        tf.contrib.tpu.TPUEstimator(model_fn, config=tf.contrib.tpu.RunConfig(), train_batch_size=2)


def test_without_a_tpu_the_cross_shard_optimizer_steps_as_the_one_that_it_wraps(session):
    weights = tf.Variable([1.0, 2.0])
    optimizer = tf.contrib.tpu.CrossShardOptimizer(tf.train.GradientDescentOptimizer(0.25))
    train = optimizer.minimize(tf.reduce_sum(weights**2))
    session.run(weights.initializer)

    session.run(train)

    assert session.run(weights).tolist() == [0.5, 1.0]


def test_the_best_exporter_exports_a_first_evaluation(tmp_path):
    def constant_loss(features, mode):
        train = tf.train.get_global_step().assign_add(1)
        return tf.estimator.EstimatorSpec(mode, features, tf.constant(1.0), train)

    receiver = tf.estimator.export.build_raw_serving_input_receiver_fn({"x": tf.placeholder(tf.float32, [1])})
    evaluation = tf.estimator.EvalSpec(
        lambda: {"x": tf.ones([1])}, 1, exporters=tf.estimator.BestExporter("best", receiver)
    )

    _, (export,) = tf.estimator.train_and_evaluate(
        tf.estimator.Estimator(constant_loss, tmp_path),
        tf.estimator.TrainSpec(evaluation.input_fn, 1),
        evaluation,
    )

    assert tf.saved_model.contains_saved_model(export)
