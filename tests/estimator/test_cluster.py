"""`train_and_evaluate` as the tasks of a cluster, in real processes on loopback."""

import json
import os

import numpy as np
import pytest

from evergraph import tf
from tests.ports import free_addresses
from tests.processes import PROCESSES

STEPS, PATIENCE = 6, 120
X = np.arange(24, dtype=np.float32).reshape(24, 1) / 24


def model_fn(features, labels, mode):
    output = tf.layers.dense(features, 1, kernel_initializer=tf.ones_initializer(), name="line")
    if mode == tf.estimator.ModeKeys.PREDICT:
        return tf.estimator.EstimatorSpec(mode, output)
    loss = tf.losses.mean_squared_error(labels, output)
    train = tf.train.MomentumOptimizer(0.1, 0.5).minimize(loss, tf.train.get_global_step())
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train)


def rows(input_context=None):
    dataset = tf.data.Dataset.from_tensor_slices((X, 3 * X))
    if input_context:
        dataset = dataset.shard(input_context.num_input_pipelines, input_context.input_pipeline_id)
    return dataset.repeat().batch(4)


def receiver():
    x = tf.placeholder(tf.float32, [None, 1])
    return tf.estimator.export.TensorServingInputReceiver(x, x)


class Pause(tf.train.SessionRunHook):
    """Meets the test once the variables are ready, and again before the first step."""

    def __init__(self, barrier):
        self.barrier = barrier

    def after_create_session(self, session, coord):
        self.barrier.wait()
        self.barrier.wait()


def model_with_averages(features, labels, mode):
    """Keeps the mean and the sum over the workers of each one's last row."""
    last = [
        tf.get_variable(
            name,
            initializer=0.0,
            trainable=False,
            synchronization=tf.VariableSynchronization.ON_READ,
            aggregation=tf.VariableAggregation[name],
        )
        for name in ("MEAN", "SUM")
    ]
    spec = model_fn(features, labels, mode)
    return spec._replace(train_op=tf.group(spec.train_op, [v.assign(features[-1, 0]) for v in last]))


def averaging_task(folder, tf_config):
    os.environ["TF_CONFIG"] = json.dumps(tf_config)
    strategy = tf.distribute.experimental.MultiWorkerMirroredStrategy()
    config = tf.estimator.RunConfig(folder, train_distribute=strategy, save_checkpoints_steps=1)
    tf.estimator.Estimator(model_with_averages, config=config).train(rows, steps=2)


def task(folder, tf_config, is_mirrored, hooks):
    os.environ["TF_CONFIG"] = json.dumps(tf_config)
    strategy = tf.distribute.experimental.MultiWorkerMirroredStrategy() if is_mirrored else None
    config = tf.estimator.RunConfig(folder, train_distribute=strategy, experimental_max_worker_delay_secs=0)
    exporter = tf.estimator.FinalExporter("final", receiver)
    tf.estimator.train_and_evaluate(
        tf.estimator.Estimator(model_fn, config=config),
        tf.estimator.TrainSpec(rows, STEPS, hooks),
        tf.estimator.EvalSpec(rows, 6, exporters=exporter, start_delay_secs=0, throttle_secs=1),
    )


@pytest.fixture
def start(tmp_path, request):
    def start(cluster, job, index=0, is_mirrored=False, hooks=()):
        tf_config = {"cluster": cluster, "task": {"type": job, "index": index}}
        process = PROCESSES.Process(target=task, args=(tmp_path, tf_config, is_mirrored, hooks))
        process.start()
        request.addfinalizer(process.kill)
        return process

    return start


def finish(*processes):
    for process in processes:
        process.join(PATIENCE)
        assert process.exitcode == 0


def exported(folder, *names):
    (export,) = folder.glob("export/final/*")
    return [tf.train.load_variable(str(export / "variables/variables"), name).item() for name in names]


def test_a_worker_and_the_chief_train_on_a_server_and_the_evaluator_exports(start, tmp_path):
    cluster = {job: [address] for job, address in zip(["chief", "worker", "ps"], free_addresses(3))}
    barrier = PROCESSES.Barrier(2, timeout=PATIENCE)
    start(cluster, "ps")
    chief, evaluator = start(cluster, "chief", hooks=[Pause(barrier)]), start(cluster, "evaluator")

    barrier.wait()
    finish(start(cluster, "worker"))
    barrier.wait()
    finish(chief, evaluator)

    # The chief learns from its one step that the worker has taken all the others.
    alone = tf.estimator.Estimator(model_fn, tmp_path / "alone").train(rows, steps=STEPS).train(rows, steps=1)
    names = ["global_step", "line/kernel", "line/bias"]
    assert exported(tmp_path, *names) == pytest.approx([alone.get_variable_value(n).item() for n in names])


@pytest.mark.parametrize("chiefs", [0, 1])
def test_three_workers_add_up_gradients_and_end_with_tensorflows_weights(start, tmp_path, chiefs):
    addresses = free_addresses(3)
    cluster = {"chief": addresses[:1], "worker": addresses[1:]} if chiefs else {"worker": addresses}
    places = [(job, index) for job in cluster for index in range(len(cluster[job]))]

    finish(*[start(cluster, *place, is_mirrored=True) for place in [*places, ("evaluator", 0)]])

    assert exported(tmp_path, "global_step", "line/kernel", "line/bias") == pytest.approx(
        [6, 1.6608174, 0.8411024], 1e-5
    )


def test_checkpoints_hold_on_read_variables_of_all_workers(tmp_path, request):
    cluster = {"worker": free_addresses(2)}
    configs = [{"cluster": cluster, "task": {"type": "worker", "index": index}} for index in range(2)]
    workers = [PROCESSES.Process(target=averaging_task, args=(tmp_path, config)) for config in configs]
    for worker in workers:
        worker.start()
        request.addfinalizer(worker.kill)
    finish(*workers)

    for step, total in (1, X[6] + X[7]), (2, X[14] + X[15]):
        saved = [tf.train.load_variable(f"{tmp_path}/model.ckpt-{step}", name) for name in ("MEAN", "SUM")]
        assert saved == pytest.approx([total[0] / 2, total[0]])
