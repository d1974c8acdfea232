"""What the recordings of `contrib.learn` cannot hold: data frames, a cluster, and evergraph's own errors."""

import json
import os

import numpy as np
import pandas as pd
import pytest

from evergraph import tf
from tests.ports import free_addresses
from tests.processes import PROCESSES

learn = tf.contrib.learn
X = np.random.RandomState(0).standard_normal((10, 2))
Y = X[:, 0] - X[:, 1]


def regressor(folder, **settings):
    return learn.LinearRegressor([tf.contrib.layers.real_valued_column("", 2)], folder, **settings)


def rows():
    return tf.constant(X), tf.constant(Y)


def test_a_data_frame_trains_as_its_array_does(tmp_path):
    frame = pd.DataFrame(X, columns=["rooms", "tax"])
    on_frame = regressor(tmp_path / "frame").fit(frame, pd.Series(Y), steps=3)
    on_array = regressor(tmp_path / "array").fit(X, Y, steps=3)

    assert list(on_frame.predict(frame)) == list(on_array.predict(X))


def test_pandas_input_fn_gives_each_row_with_its_label():
    features, labels = learn.io.pandas_input_fn(pd.DataFrame({"a": X[:, 0]}), pd.Series(Y))()

    with tf.train.MonitoredSession() as session:
        found = dict(zip(*session.run([features["a"], labels])))

    assert found == dict(zip(X[:, 0], Y))


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [(X, Y[:3], "same number of rows"), (X[:0], Y[:0], "at least one"), (iter(X), Y, "y must be one too")],
)
def test_rows_that_do_not_pair_up_are_refused(tmp_path, x, y, message):
    with pytest.raises(ValueError, match=message):
        regressor(tmp_path).fit(x, y, steps=1)


def test_what_is_missing_is_named(tmp_path):
    with pytest.raises(NotImplementedError, match="loss_fn"):
        learn.multi_class_head(3, loss_fn=tf.losses.hinge_loss)
    with pytest.raises(NotImplementedError, match="graph_rewrite_specs"):
        regressor(tmp_path).export_savedmodel(tmp_path, rows, graph_rewrite_specs=[])
    with pytest.raises(NotImplementedError, match="data_path"):
        learn.datasets.load_dataset("boston")
    with pytest.raises(NotImplementedError, match="test_with_fake_data"):
        learn.datasets.load_dataset("dbpedia", test_with_fake_data=True)


def test_overriding_a_private_step_that_never_runs_is_refused():
    class Own(learn.Estimator):
        def _get_train_ops(self, features, labels):
            return None

    with pytest.raises(NotImplementedError, match="_get_train_ops"):
        Own()


def task(folder, cluster, job):
    os.environ["TF_CONFIG"] = json.dumps({"cluster": cluster, "task": {"type": job}, "environment": "cloud"})
    learn.learn_runner.run(
        lambda output_dir: learn.Experiment(regressor(output_dir), rows, rows, train_steps=4, eval_steps=1),
        str(folder),
    )


def test_learn_runner_trains_on_a_parameter_server(tmp_path, request):
    cluster = {job: [address] for job, address in zip(["ps", "master"], free_addresses(2))}
    server, master = (
        PROCESSES.Process(target=task, args=(tmp_path / "both", cluster, job)) for job in cluster
    )
    for process in server, master:
        process.start()
        request.addfinalizer(process.kill)

    master.join(120)

    assert master.exitcode == 0
    alone = regressor(tmp_path / "alone").fit(input_fn=rows, steps=4)
    assert list(regressor(tmp_path / "both").predict(X)) == pytest.approx(list(alone.predict(X)))
