import subprocess

import numpy as np
import pytest
import tensorflow as tf

from tests.saving import model_exchange


@pytest.fixture(scope="module")
def exchanged(tf1_python, tmp_path_factory):
    """The finished reference process, and the folder of its models."""
    ours, theirs = tmp_path_factory.mktemp("ours"), tmp_path_factory.mktemp("theirs")
    model_exchange.write(str(ours))
    command = [tf1_python, model_exchange.__file__, ours, theirs]
    return subprocess.run(command, capture_output=True, text=True), theirs


def test_tensorflow_trains_differentiates_and_serves_our_models(exchanged):
    done, _ = exchanged
    assert done.returncode == 0, done.stderr[-3000:]


def test_we_train_differentiate_and_serve_its_models(exchanged):
    model_exchange.check(str(exchanged[1]))


def test_its_function_calls_run_and_are_differentiated(exchanged, session):
    prefix = str(exchanged[1] / "functions")
    tf.train.import_meta_graph(prefix + ".meta").restore(session, prefix)
    x, y = map(session.graph.get_tensor_by_name, ["x:0", "y:0"])

    fetches = model_exchange.with_gradients(x, y)
    results = [session.run(fetches, {x: value}) for value in model_exchange.PAIRS]

    np.testing.assert_allclose(results, np.load(prefix + ".npy"), 1e-4, 1e-6)
    assert session.run(tf.global_variables()[1]) == 1
