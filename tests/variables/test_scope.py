"""Scopes against a small model of their rules, on generated nests."""

import itertools

import pytest
import tensorflow as tf
from hypothesis import given, settings, strategies as st

NAMES = st.sampled_from(["a", "b", "a_1", "a/b", "a0", "a-b"])
REUSE = st.sampled_from([None, None, False, True, tf.AUTO_REUSE])
LEAVES = st.tuples(st.sampled_from(["get", "plain"]), st.sampled_from(["v", "w"]))


def nests(steps):
    bodies = st.lists(steps, max_size=4)
    return st.one_of(
        st.tuples(st.just("named"), NAMES, REUSE, bodies),
        st.tuples(st.just("default"), NAMES, st.none(), bodies),
        st.tuples(st.just("jump"), st.integers(0, 9), REUSE, bodies),
    )


class Model:
    """Runs each step for real, and predicts its result from sets of names."""

    def __init__(self):
        self.stored = {}
        self.opened = set()
        self.captured = [(tf.get_variable_scope(), "", False)]

    def run(self, steps, prefix="", reuse=False):
        for kind, *arguments in steps:
            before = tf.get_variable_scope(), tf.get_default_graph().get_name_scope()
            getattr(self, kind)(prefix, reuse, *arguments)
            assert (tf.get_variable_scope(), tf.get_default_graph().get_name_scope()) == before

    def get(self, prefix, reuse, name):
        exists = prefix + name in self.stored
        if reuse is (not exists):
            with pytest.raises(ValueError, match="already exists" if exists else "does not exist"):
                tf.get_variable(name, initializer=0.0)
            return
        variable = tf.get_variable(name, initializer=0.0)
        assert variable is self.stored.setdefault(prefix + name, variable)
        assert variable.name.startswith(prefix + name)

    def plain(self, prefix, reuse, name):
        variable = tf.Variable(0.0, name=name)
        assert variable.op.name.rpartition("/")[0] == tf.get_default_graph().get_name_scope()

    def named(self, prefix, reuse, name, asked, body):
        self.child(tf.variable_scope(name, reuse=asked), prefix + name, asked or reuse, body)

    def default(self, prefix, reuse, name, asked, body):
        candidates = (prefix + name + (f"_{index}" if index else "") for index in itertools.count())
        free = next(candidate for candidate in candidates if candidate not in self.opened)
        self.child(tf.variable_scope(None, name), free, reuse, body)

    def jump(self, prefix, reuse, index, asked, body):
        scope, name, its_reuse = self.captured[index % len(self.captured)]
        opened = self.opened | {name}
        self.inside(tf.variable_scope(scope, reuse=asked), name, asked or its_reuse, body)
        self.opened = opened

    def child(self, context, name, reuse, body):
        self.inside(context, name, reuse, body)
        self.opened = {other for other in self.opened if not other.startswith(name + "/")}

    def inside(self, context, name, reuse, body):
        with context as scope:
            assert (scope.name, scope.reuse) == (name, reuse)
            self.opened.add(name)
            self.captured.append((scope, name, reuse))
            self.run(body, name and name + "/", reuse)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(st.recursive(LEAVES, nests, max_leaves=12), max_size=6))
def test_nested_scopes_name_and_share_as_the_model_says(program):
    with tf.Graph().as_default():
        Model().run(program)
        names = [variable.name for variable in tf.global_variables()]

    assert len(set(names)) == len(names)


def test_a_scope_decorates_a_function():
    @tf.variable_scope("net", reuse=tf.AUTO_REUSE)
    def weights():
        return tf.get_variable("w", [])

    assert weights() is weights()
    assert (weights().name, tf.get_variable_scope().name) == ("net/w:0", "")
