import importlib
import pkgutil

import pytest
import tensorflow as tf


def test_internal_paths_give_the_public_objects():
    from tensorflow.core.protobuf import config_pb2
    from tensorflow.python.framework import ops, tensor_shape
    from tensorflow.python.ops import variable_scope as vs
    from tensorflow.python.ops.array_ops import reshape

    assert (reshape, vs.get_variable, ops.Tensor) == (tf.reshape, tf.get_variable, tf.Tensor)
    assert config_pb2.ConfigProto is tf.ConfigProto
    assert tf.python.training.adam.AdamOptimizer is tf.train.AdamOptimizer
    assert tensor_shape.unknown_shape(2).as_list() == [None, None]


def test_generated_modules_build_any_op(session):
    from tensorflow.python.ops import gen_nn_ops

    assert session.run(gen_nn_ops.relu_grad([3.0, 4.0], [-1.0, 1.0])).tolist() == [0, 4]
    assert session.run(tf.raw_ops.Sum(input=[[1, 2]], axis=1, keep_dims=True)).tolist() == [[3]]


def test_what_is_missing_is_named():
    with pytest.raises(ImportError, match=r"no_such_op.*evergraph"):
        from tensorflow.python.ops.gen_nn_ops import no_such_op  # noqa: F401
    with pytest.raises(ModuleNotFoundError, match=r"tensorflow\.python\.ops\.absent.*evergraph"):
        importlib.import_module("tensorflow.python.ops.absent")


def test_a_logger_writes_events_without_a_file_writer(tmp_path):
    from tensorflow.python import pywrap_tensorflow

    writer = pywrap_tensorflow.EventsWriter(bytes(tmp_path / "events"))
    writer.WriteEvent(tf.Event(step=7))
    writer.Flush()
    assert [event.step for event in tf.train.summary_iterator(writer.FileName())] == [0, 7]
    writer.Close()


def test_slim_leaks_the_initializers_in_both_spellings():
    assert (
        tf.contrib.slim.init_ops.zeros_initializer is tf.contrib.slim.init_ops.Zeros is tf.zeros_initializer
    )


def _namespaces():
    return ["evergraph.tf", *(each.name for each in pkgutil.walk_packages(tf.__path__, "evergraph.tf."))]


def test_every_namespace_lists_what_it_has_and_names_what_it_lacks():
    for name in (each for each in _namespaces() if "._" not in each):
        namespace, imported = importlib.import_module(name), {}
        exec(f"from {name} import *", imported)

        assert {each for each in dir(namespace) if not each.startswith("_")} == set(imported) - {
            "__builtins__"
        }
        with pytest.raises(AttributeError, match=r"evergraph does not have .*absent"):
            _ = namespace.absent


def test_names_that_load_lazily_are_listed():
    assert {"ConfigProto", "train", "reshape"} <= set(dir(tf))
    assert "lazy_names" not in dir(tf)
