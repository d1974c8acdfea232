"""tf.test: the test case, its assertions, and gradient checks."""

import os
import sys
import unittest

import numpy as np
import tensorflow as tf
from probe import raises, show

TOLERANCE = 1e-3


def as_test(body):
    """Run a function as the one test of a TestCase, and print how that went."""
    result = unittest.TestResult()
    type("Checks", (tf.test.TestCase,), {"test_body": body})("test_body").run(result)
    print("errors", [text for _, text in result.errors], "failures", len(result.failures))


def case_each_test_has_a_seeded_graph_and_a_folder():
    def body(self):
        print(len(tf.get_default_graph().get_operations()), tf.get_default_graph().seed, np.random.rand())
        print(os.listdir(self.get_temp_dir()), self.get_temp_dir() == self.get_temp_dir())
        tf.constant(1)
        open(os.path.join(self.get_temp_dir(), "file"), "w").close()

    as_test(body)
    as_test(body)


def case_sessions_last_or_close():
    def body(self):
        with self.cached_session() as lasting:
            print(tf.constant(1).device, tf.get_default_session() is lasting)
        with self.test_session(use_gpu=True) as again:
            print(repr(tf.constant(1).device), again is lasting)
        with self.session(graph=tf.Graph()) as brief:
            one = tf.constant(1)
            print(one.graph is brief.graph, self.evaluate({"one": one})["one"].tolist())
        raises("closed", lambda: brief.run(one))
        raises("other graph", lambda: self.cached_session(graph=tf.Graph()).__enter__(), "cached session")
        show("no default session", self.evaluate(tf.constant(2)))

    as_test(body)


def case_assertions_pass_and_fail():
    def body(self):
        pair, nan, half = tf.constant([1.0, 2.0]), float("nan"), np.float16(1.001)
        config = tf.ConfigProto(allow_soft_placement=True)
        for name, good, bad in [
            ("AllClose", (pair, [1, 2 + 1e-7]), (pair, [1, 2.001])),
            ("AllClose", ([nan], [nan]), ([1, 1], 1)),
            ("AllClose", ({"a": [pair, [3]]}, {"a": [[1, 2], [3]]}), ({"a": 1}, {"a": 1, "b": 2})),
            ("AllClose", ([[1], [1, 2]], [[1], [1, 2]]), ({"a": 1}, [1])),
            ("AllCloseAccordingToType", (half, 1.0), (np.float32(1.001), 1.0)),
            ("NotAllClose", (pair, [1, 3]), (pair, [1, 2])),
            ("AllEqual", ([nan, 1], [nan, 1]), (pair, [[1, 2]])),
            ("AllEqual", (tf.constant(["a"]), [b"a"]), (1, 2)),
            ("AllEqual", ([tf.TensorShape([]), tf.TensorShape([2])], [[], [2]]), ([[1], [1, 2]], [[1], [1, 3]])),
            ("NotAllEqual", (pair, [1, 3]), (pair, [1, 2])),
            ("AllGreater", (pair, 0), (pair, 1)),
            ("AllGreaterEqual", (pair, 1), (pair, 2)),
            ("AllLess", (pair, 3), (pair, 2)),
            ("AllLessEqual", (pair, 2), (pair, 1)),
            ("AllInRange", (pair, 1, 2), (pair, 1, 2, True)),
            ("AllInSet", (pair, [1, 2, 3]), (pair, [1])),
            ("Near", (1, 2, 1), (1, 2, 0.5)),
            ("ArrayNear", ([1, 2], [1, 2.1], 0.2), ([1], [1, 1], 0.2)),
            ("NDArrayNear", (np.array([3, 4]), 0, 5.5), (np.array([3, 4]), 0, 4.5)),
            ("DTypeEqual", (pair, np.float32), (pair, np.float64)),
            ("ShapeEqual", (np.zeros(2), pair), (np.zeros(3), pair)),
            ("ShapeEqual", (np.zeros(2), pair), ([0, 0], pair)),
            ("DeviceEqual", ("/cpu:0", "/device:CPU:0"), ("/cpu:0", "/cpu:1")),
            ("ProtoEquals", ("allow_soft_placement: true", config), (tf.ConfigProto(), config)),
            ("ItemsEqual", ([1, 2], [2, 1]), ([1], [1, 1])),
        ]:
            check = getattr(self, "assert" + name)
            check(*good)
            raises(name, lambda: check(*bad))

    as_test(body)


def case_op_errors_are_matched():
    def expect(self, pattern, fetch):
        with self.assertRaisesOpError(pattern):
            self.evaluate(fetch)

    def body(self):
        unfed = tf.placeholder(tf.float32, name="unfed")
        raises("pattern", lambda: expect(self, "feed a value.*unfed", unfed))
        raises("predicate", lambda: expect(self, lambda error: error.error_code == 3, unfed))
        raises("other words", lambda: expect(self, "nowhere in it", unfed))
        raises("no error", lambda: expect(self, "", tf.constant(1)))

    as_test(body)


def case_checked_threads_and_captured_streams():
    def body(self):
        failing = self.checkedThread(int, args=["x"])
        failing.start()
        raises("join", failing.join, "checkedThread")
        with self.captureWritesToStream(sys.stderr) as captured:
            os.write(2, b"from below")
        print(captured.contents())

    as_test(body)
    as_test(lambda self: self.checkedThread(int).start())


def case_graph_defs_compare_in_any_order():
    def graph_def(*names):
        with tf.Graph().as_default() as graph:
            for name in names:
                tf.constant(1, name=name)
        return graph.as_graph_def()

    raises("reordered", lambda: tf.test.assert_equal_graph_def(graph_def("a", "b"), graph_def("b", "a")))
    raises("different", lambda: tf.test.assert_equal_graph_def(graph_def("a"), graph_def("b")))
    raises("not a graph", lambda: tf.test.assert_equal_graph_def(1, graph_def("b")))


def case_jacobians():
    x, w = tf.constant([1.0, 2.0], tf.float64), tf.placeholder(tf.float64, [3, 1])
    y, z = x * x * w, tf.constant([1j])
    feed = {w: [[1.0], [2.0], [3.0]]}
    with tf.Session():
        for jacobian in tf.test.compute_gradient(
            x, [2], y, [3, 2], np.array([1.0, 3.0]), extra_feed_dict=feed
        ):
            show("real", jacobian)
        for jacobian in tf.test.compute_gradient(z, [1], z * z * tf.constant(1j), [1], np.array([1 + 2j])):
            show("complex", jacobian)
        print(tf.test.compute_gradient_error([x], [[2]], y, [3, 2], extra_feed_dict=feed) < 1e-6)
        print(tf.test.compute_gradient_error(x, [2], x + tf.stop_gradient(x), [2]))
        raises("unconnected", lambda: tf.test.compute_gradient_error(x, [2], tf.constant(1.0), []))


def case_the_machine():
    print(
        tf.test.is_gpu_available() == bool(tf.test.gpu_device_name()), os.path.isdir(tf.test.get_temp_dir())
    )
    with tf.test.mock.patch.object(os, "getcwd", return_value="mocked"):
        print(os.getcwd())
