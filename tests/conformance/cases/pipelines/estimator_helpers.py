"""What surrounds an estimator: the best exporter, the hooks that stop early, and the TPU optimizer."""

import os

import tensorflow as tf
from probe import names, raises

E = tf.estimator
LOSSES = [9.0, 5.0, 3.0, 4.0, 2.0, 2.0, 6.0, 7.0, 8.0, 1.0, 1.0, 1.0, 1.0]


def model_fn(features, mode):
    """Its loss at each step is that of the table."""
    step = tf.train.get_global_step()
    loss = tf.gather(LOSSES, step)
    if mode == "infer":
        return E.EstimatorSpec(mode, features["x"] * loss)
    if mode == "eval":
        return E.EstimatorSpec(mode, loss=loss, eval_metric_ops={"gain": tf.metrics.mean(-loss)})
    return E.EstimatorSpec(mode, loss=tf.constant(0.0), train_op=step.assign_add(1))


def nothing():
    return {"x": tf.zeros([1])}


def receiver():
    x = tf.placeholder(tf.float32, [None])
    return E.export.ServingInputReceiver({"x": x}, x)


def with_evaluations(steps):
    """An estimator whose event files hold the table's first losses."""
    estimator = E.Estimator(model_fn, "run")
    with tf.summary.FileWriter(estimator.eval_dir()) as writer:
        for step, loss in enumerate(LOSSES[:steps]):
            values = [{"tag": "loss", "simple_value": loss}, {"tag": "gain", "simple_value": -loss}]
            writer.add_summary(tf.Summary(value=values), step)
    return estimator


def stops(hook):
    with tf.Graph().as_default():
        advance = tf.train.create_global_step().assign_add(1)
        with tf.train.SingularMonitoredSession([hook]) as session:
            session.run(advance)
            signals = tf.global_variables("signal")
            return session.should_stop(), names(signals), bool(session.raw_session().run(signals[0]))


def case_stopping_by_metrics():
    estimator, X = with_evaluations(8), E.experimental
    for make, metric, limits in [
        (X.stop_if_lower_hook, "loss", [2, 2.5]),
        (X.stop_if_higher_hook, "gain", [-2, -2.5]),
        (X.stop_if_no_decrease_hook, "loss", [1, 3, 4]),
        (X.stop_if_no_increase_hook, "gain", [1, 3, 4]),
    ]:
        for limit in limits:
            hooks = [make(estimator, metric, limit, min_steps=least) for least in (0, 5, 6, 20)]
            print(metric, limit, [stops(hook)[0] for hook in hooks])
    print(stops(X.stop_if_lower_hook(estimator, "loss", 3)))
    print(stops(X.stop_if_lower_hook(estimator, "loss", 3, eval_dir="nowhere")))
    raises("unknown metric", lambda: stops(X.stop_if_lower_hook(estimator, "other", 3)))
    raises("two periods", lambda: X.stop_if_lower_hook(estimator, "loss", 3, run_every_steps=1), "Only one")
    raises("no estimator", lambda: X.make_early_stopping_hook(None, bool), "must have type")


def case_stopping_by_a_function():
    estimator, asked = E.Estimator(model_fn, "run"), []

    def third_time():
        asked.append(True)
        return len(asked) == 3

    estimator.train(nothing, [E.experimental.make_early_stopping_hook(estimator, third_time, None, 100)], 3)
    print(len(asked), estimator.get_variable_value("global_step"))
    estimator.train(nothing, [E.experimental.make_early_stopping_hook(estimator, third_time, None, 1)], 9)
    print(len(asked), estimator.get_variable_names(), estimator.get_variable_value("signal_early_stopping/STOP"))


def case_stopping_at_a_checkpoint_step():
    estimator = E.Estimator(model_fn, "run")
    estimator.train(nothing, [E.experimental.make_stop_at_checkpoint_step_hook(estimator, 4)])
    print(estimator.get_variable_value("global_step"))


def exported_steps(folder):
    versions = sorted(os.listdir(folder)) if os.path.exists(folder) else []
    return [int(tf.train.load_variable(f"{folder}/{each}/variables/variables", "global_step")) for each in versions]


def case_best_exporters():
    def larger(best_eval_result, current_eval_result):
        return current_eval_result["loss"] > best_eval_result["loss"]

    for max_steps in (5, 9):
        exporters = [
            E.BestExporter(serving_input_receiver_fn=receiver, exports_to_keep=2),
            E.BestExporter("worst", receiver, compare_fn=larger),
            E.BestExporter("forgetful", receiver, event_file_pattern=None, exports_to_keep=None),
        ]
        estimator = E.Estimator(model_fn, "run", E.RunConfig(save_checkpoints_steps=1))
        evaluation = E.EvalSpec(nothing, 1, exporters=exporters, throttle_secs=0)
        _, paths = E.train_and_evaluate(estimator, E.TrainSpec(nothing, max_steps), evaluation)
        for exporter, path in zip(exporters, paths):
            # 1.15.5 finds a run's first evaluation in the event files, and so never exports it.
            steps = [step for step in exported_steps("run/export/" + exporter.name) if step not in (1, 6)]
            print(exporter.name, path is None, steps)


def case_best_exporter_arguments():
    raises("no function", lambda: E.BestExporter(compare_fn=None), "compare_fn")
    raises("other names", lambda: E.BestExporter(compare_fn=lambda best, current: True), "best_eval_result")
    raises("none kept", lambda: E.BestExporter(exports_to_keep=0), "positive")
    estimator, exporter = with_evaluations(3), E.BestExporter("best", receiver)
    print(exporter.export(estimator, "export", None, {"loss": 3.0}, False))
    raises("no loss", lambda: exporter.export(estimator, "export", None, {"gain": 1.0}, False), "loss")


def case_cross_shard_optimizer():
    # Without a TPU, 1.15.5 builds this graph but cannot run it.
    wrap = tf.contrib.tpu.CrossShardOptimizer
    weights, unused = tf.Variable([1.0, 2.0], name="weights"), tf.Variable(1.0, name="unused")
    optimizer = wrap(tf.train.MomentumOptimizer(0.1, 0.9))
    pairs = optimizer.compute_gradients(tf.reduce_sum(weights**2))
    train = optimizer.apply_gradients(pairs, tf.train.create_global_step())
    print(optimizer.get_name(), optimizer.get_slot_names(), names(optimizer.variables()), train.name)
    print(optimizer.get_slot(weights, "momentum").name, optimizer.get_slot(unused, "momentum"), pairs[1][0])
    print(optimizer.minimize(tf.reduce_sum(weights), var_list=[weights], name="again").name)
    raises("reduction", lambda: wrap(optimizer, tf.losses.Reduction.NONE), "Unsupported reduction")
