import importlib
import importlib.util
import os
import pickle
import signal
import sys
import types

import pytest

import evergraph
from evergraph import tf
from evergraph.ops.raw import builder_by_snake_name


@pytest.mark.parametrize(
    ("old", "own"),
    [
        ("tensorflow", "evergraph.tf"),
        ("tensorflow.nn", "evergraph.tf.nn"),
        ("tensorflow.app.flags", "evergraph.tf.flags"),
        ("tensorflow.compat.v1", "evergraph.tf"),
        ("tensorflow.compat.v1.logging", "evergraph.tf.logging"),
        ("tensorflow.compat.v1.compat.v2", "evergraph.tf.compat.v2"),
    ],
)
def test_old_paths_give_the_same_modules(old, own):
    module = importlib.import_module(old)
    assert module is importlib.import_module(own)
    assert importlib.util.find_spec(old).name == own


@pytest.mark.parametrize(
    "name",
    [
        "tensorflow.python",
        "tensorflow.python.ops.math_ops",
        "tensorflow.python.platform.test",
        "tensorflow.core.framework",
        "tensorflow.contrib.layers.python.layers.layers",
    ],
)
def test_an_internal_module_has_tensorflows_name_however_it_is_reached(name):
    module = importlib.import_module(name.replace("tensorflow", "evergraph.tf", 1))
    assert module.__name__ == name
    assert sys.modules[name] is module is importlib.import_module(name)


def test_a_pickle_finds_a_function_by_its_modules_name():
    from tensorflow.python.ops import math_ops

    assert pickle.loads(f"c{math_ops.__name__}\nreduce_sum\n.".encode()) is math_ops.reduce_sum


def test_estimators_own_package_is_there():
    import tensorflow_estimator
    from tensorflow_estimator.python.estimator import estimator
    from tensorflow_estimator.python.estimator.mode_keys import ModeKeys

    assert tensorflow_estimator.estimator is tf.estimator
    assert (estimator.Estimator, ModeKeys) == (tf.estimator.Estimator, tf.estimator.ModeKeys)
    with pytest.raises(ModuleNotFoundError, match=r"tensorflow_estimator\.python\.ops"):
        importlib.import_module("tensorflow_estimator.python.ops")


def test_a_builder_is_found_by_its_name_among_all_ops():
    assert builder_by_snake_name("max_pool3d_grad") is builder_by_snake_name("MaxPool3DGrad")
    with pytest.raises(AttributeError, match="absent"):
        builder_by_snake_name("absent")


def test_a_missing_module_is_named_by_its_old_path():
    with pytest.raises(ModuleNotFoundError, match=r"tensorflow\.compat\.absent"):
        importlib.import_module("tensorflow.compat.absent")
    assert importlib.util.find_spec("tensorflow.absent") is None


def test_installing_twice_changes_nothing():
    finders = list(sys.meta_path)
    evergraph.install(shims=False)
    assert sys.meta_path == finders


def test_installing_after_another_tensorflow_is_refused(monkeypatch):
    others = [finder for finder in sys.meta_path if "evergraph" not in type(finder).__module__]
    monkeypatch.setattr(sys, "meta_path", others)
    monkeypatch.setitem(sys.modules, "tensorflow", types.ModuleType("tensorflow"))
    with pytest.raises(RuntimeError, match="already imported"):
        evergraph.install()


def test_tensorboard_keeps_its_own_stub():
    from tensorboard.compat import tf as adopted

    assert adopted.__version__ == "stub"


def test_a_forked_child_runs_kernels_and_draws_its_own_numbers(session):
    square = tf.ones([600, 600]) * tf.placeholder_with_default(1.0, [])
    total, draw = tf.reduce_sum(tf.exp(tf.matmul(square, square) * 0)), tf.random_uniform([4])
    session.run([total, draw])
    reader, writer = os.pipe()

    child = os.fork()
    if child == 0:
        try:
            signal.alarm(30)
            session.run(total)
            os.write(writer, session.run(draw).tobytes())
        finally:
            os._exit(0)
    os.close(writer)
    os.waitpid(child, 0)

    with open(reader, "rb") as pipe:
        drawn = pipe.read()
    assert len(drawn) == 16
    assert drawn != session.run(draw).tobytes()
