"""The errors of a run say which initializer to run, and why a feed is needed."""

import pytest
import tensorflow as tf


def failure(session, fetches, feeds=None, kind=tf.errors.FailedPreconditionError):
    with pytest.raises(kind) as caught:
        session.run(fetches, feeds)
    return caught.value.message


@pytest.mark.parametrize("use_resource", [False, True])
@pytest.mark.parametrize(
    ("collections", "advice"),
    [
        (None, "Run tf.global_variables_initializer()"),
        ([tf.GraphKeys.LOCAL_VARIABLES], "Run tf.local_variables_initializer()"),
        (["mine"], "Run its own `initializer`"),
    ],
)
def test_an_uninitialized_variable_names_its_initializer(session, collections, advice, use_resource):
    variable = tf.Variable(1.0, collections=collections, use_resource=use_resource)

    message = failure(session, variable)

    assert f"It was created at {variable.origin}." in message and advice in message


def test_an_initializer_made_before_the_optimizer_is_named(session):
    weight = tf.Variable(1.0)
    early = tf.global_variables_initializer()
    step = tf.train.MomentumOptimizer(0.1, 0.9).minimize(weight * weight)
    session.run(early)

    assert f"'init' was made earlier, at {early.origin}" in failure(session, step)


def test_an_initializer_that_ran_in_another_session_is_named(session):
    weight = tf.Variable(1.0)
    tf.Session().run(init := tf.global_variables_initializer())

    assert f"made at {init.origin} covers it, but has not run in this session" in failure(session, weight)


def test_a_missing_feed_gives_the_path_around_what_is_fed(session):
    x, fed = tf.placeholder(tf.float32, [], "x"), tf.placeholder(tf.float32, [], "fed")
    shortcut = tf.square(x)
    total = tf.add(tf.exp(tf.sin(x)), shortcut * fed, "total")

    message = failure(session, total, {shortcut: 1, fed: 1}, tf.errors.InvalidArgumentError)

    assert message.startswith("You must feed a value for placeholder tensor 'x' with dtype float")
    assert "The fetch 'total' needs it: total <- Exp <- Sin <- x" in message
    assert "not fed" not in message


def test_a_long_path_is_cut_and_the_other_missing_feeds_are_listed(session):
    value = tf.placeholder(tf.float32, [], "x") + tf.placeholder(tf.float32, [], "y")
    for _ in range(30):
        value = tf.sin(value)
    tf.summary.scalar("value", value)

    message = failure(session, tf.summary.merge_all(), kind=tf.errors.InvalidArgumentError)

    assert "(26 more)" in message and "which are not fed: " in message and "A merged summary" in message
