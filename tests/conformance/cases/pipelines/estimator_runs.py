"""Estimators at work: seeds, warm starts, exporters, early stopping and settings."""

import json
import os

import tensorflow as tf
from probe import data, raises, show

TOLERANCE = 1e-3
E = tf.estimator
X, Y = data(6, 3), data(6, 1, seed=1)


def batches():
    return tf.data.Dataset.from_tensor_slices(({"x": X}, Y)).batch(3).repeat()


def model_fn(features, labels, mode):
    output = tf.layers.dense(tf.layers.dropout(features["x"], 0.2, training=mode == "train"), 1, name="line")
    if mode == "infer":
        return E.EstimatorSpec(mode, output)
    loss = tf.losses.mean_squared_error(labels, output)
    train = tf.train.GradientDescentOptimizer(0.1).minimize(loss, tf.train.get_global_step())
    return E.EstimatorSpec(mode, output, loss, train)


def estimator_in(folder, warm_start_from=None, **settings):
    return E.Estimator(model_fn, folder, E.RunConfig(tf_random_seed=4, **settings), None, warm_start_from)


def receiver():
    x = tf.placeholder(tf.float32, [None, 3])
    return E.export.ServingInputReceiver({"x": x}, x)


def evaluated_steps(folder):
    events = [
        event for name in os.listdir(folder) for event in tf.train.summary_iterator(folder + "/" + name)
    ]
    return [event.step for event in events if "loss" in [value.tag for value in event.summary.value]]


def case_seeded_numbers_with_arrays_and_a_warm_start():
    arrays = E.inputs.numpy_input_fn({"x": X}, Y, batch_size=4, num_epochs=2, shuffle=False)
    first = estimator_in("first").train(arrays)
    show("kernel", first.get_variable_value("line/kernel"))
    second = estimator_in("second", E.WarmStartSettings("first", "line/kernel"))
    second = E.add_metrics(second, lambda predictions: {"mean": tf.metrics.mean(predictions)})
    for key, value in sorted(second.evaluate(batches, steps=2).items()):
        show(key, value)
    print(sorted(name for name in os.listdir("first") if "tfevents" not in name))


def case_exporters_and_early_stopping():
    estimator = estimator_in("run", save_checkpoints_steps=2)
    hook = E.experimental.stop_if_lower_hook(estimator, "loss", 99, None, 4, None, 1)
    exporters = [E.LatestExporter("latest", receiver, exports_to_keep=1), E.FinalExporter("final", receiver)]
    results, exports = E.train_and_evaluate(
        estimator,
        E.TrainSpec(batches, 50, [hook]),
        E.EvalSpec(batches, 2, exporters=exporters, throttle_secs=0),
    )
    show("loss", results["loss"])
    print(
        evaluated_steps("run/eval"), [path is None for path in exports], len(os.listdir("run/export/latest"))
    )
    print(estimator.get_variable_names())


def case_evaluation_in_memory_and_export_for_evaluation():
    estimator = estimator_in("run")
    estimator.train(batches, [E.experimental.InMemoryEvaluatorHook(estimator, batches, 1, every_n_iter=2)], 3)
    print(evaluated_steps("run/eval"))
    supervised = E.experimental.build_raw_supervised_input_receiver_fn({"x": tf.constant(X)}, tf.constant(Y))
    folder = estimator.experimental_export_all_saved_models("export", {"eval": supervised, "infer": receiver})
    with tf.Session(graph=tf.Graph()) as sess:
        signature = tf.saved_model.loader.load(sess, ["eval"], folder).signature_def["eval"]
        print(sorted(signature.inputs), sorted(signature.outputs), signature.method_name)
        feed = {signature.inputs["x"].name: X, signature.inputs["label"].name: Y}
        show("loss", sess.run(signature.outputs["loss"].name, feed))


def case_tasks_of_a_cluster():
    cluster = {"chief": ["c:1"], "worker": ["w:1", "w:2"], "ps": ["p:1"]}
    for job, index in [("chief", 0), ("worker", 1), ("ps", 0), ("evaluator", 0)]:
        os.environ["TF_CONFIG"] = json.dumps({"cluster": cluster, "task": {"type": job, "index": index}})
        c = E.RunConfig()
        print(c.master, c.is_chief, c.global_id_in_cluster, c.num_ps_replicas, c.num_worker_replicas)
        print(sorted(c.cluster_spec.jobs), c.session_config and list(c.session_config.device_filters))
    os.environ["TF_CONFIG"] = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": 2}})
    raises("no such task", E.RunConfig, "not a valid task_id")
    del os.environ["TF_CONFIG"]
    raises("two periods", lambda: E.RunConfig(save_checkpoints_steps=1, save_checkpoints_secs=1), "both")
    raises("not replaceable", lambda: E.RunConfig().replace(master="x"), "not supported")
    print(E.RunConfig().replace(save_checkpoints_steps=3).save_checkpoints_secs)
