"""Ops that 1.15.5 cannot run on a CPU, or whose work does not show in what a conformance case prints."""

import time

import numpy as np
import pytest
import tensorflow as tf

from evergraph.formats.protos.boosted_trees_pb2 import TreeEnsemble
from tests.running_ops import checks_ops

raw = tf.raw_ops
TANH = {"rnn_mode": "rnn_tanh"}
# One layer of three units, on two inputs.
SIZES = {"num_layers": 1, "num_units": 3, "input_size": 2, **TANH}


def draw(*shapes):
    random = np.random.RandomState(0)
    return [tf.constant(random.randn(*shape), tf.float32) for shape in shapes]


def assert_same(session, got, wanted):
    for a, b in zip(*session.run([got, wanted]), strict=True):
        np.testing.assert_allclose(a, b, rtol=1e-4, atol=1e-5, strict=True)


@checks_ops("CudnnRNNCanonicalToParams", "CudnnRNNCanonicalToParamsV2", "CudnnRNNParamsSize")
@checks_ops("CudnnRNNParamsToCanonical", "CudnnRNNParamsToCanonicalV2")
def test_the_flat_parameters_of_cudnn_are_the_weights_and_then_the_biases(session):
    parts = draw((3, 2), (3, 3), (3,), (3,))
    flat = tf.concat([tf.reshape(part, [-1]) for part in parts], 0)

    assert session.run(raw.CudnnRNNParamsSize(T=tf.float32, S=tf.int32, **SIZES)).item() == 21
    for join in raw.CudnnRNNCanonicalToParams, raw.CudnnRNNCanonicalToParamsV2:
        assert_same(session, [join(weights=parts[:2], biases=parts[2:], **SIZES)], [flat])
    for weights, biases in (
        raw.CudnnRNNParamsToCanonical(params=flat, num_params=2, **SIZES),
        raw.CudnnRNNParamsToCanonicalV2(params=flat, num_params_weights=2, num_params_biases=2, **SIZES),
    ):
        assert_same(session, [*weights, *biases], parts)


@checks_ops("CudnnRNN", "CudnnRNNV2", "CudnnRNNV3")
@checks_ops("CudnnRNNBackprop", "CudnnRNNBackpropV2", "CudnnRNNBackpropV3")
def test_each_version_of_cudnn_computes_the_recurrence(session):
    x, first, params = sources = draw((4, 5, 2), (1, 5, 3), (21,))
    kernel, recurrent, *biases = tf.split(params, [6, 9, 3, 3])
    weights = tf.concat([tf.reshape(kernel, [3, 2]), tf.reshape(recurrent, [3, 3])], 1)
    states = [first[0]]
    for step in tf.unstack(x):
        states.append(
            tf.tanh(tf.matmul(tf.concat([step, states[-1]], 1), weights, False, True) + sum(biases))
        )
    wanted = tf.stack(states[1:])

    given = {"input": x, "input_h": first, "input_c": tf.zeros_like(first), "params": params, **TANH}
    for got, *_ in (
        raw.CudnnRNN(**given),
        raw.CudnnRNNV2(**given),
        raw.CudnnRNNV3(sequence_lengths=[4] * 5, **given),
    ):
        assert_same(session, *([y, *tf.gradients(tf.sin(y), sources)] for y in (got, wanted)))


@checks_ops("Timestamp")
def test_a_timestamp_is_the_time_of_its_run(session, monkeypatch):
    now = tf.timestamp()
    for seconds in 12.5, 14.0:
        monkeypatch.setattr(time, "time", lambda seconds=seconds: seconds)
        assert session.run(now) == seconds


@checks_ops("ConsumeMutexLock")
def test_a_consumed_lock_can_be_taken_again_in_the_same_run(session):
    mutex = raw.MutexV2()
    lock = raw.MutexLock(mutex=mutex)
    with tf.control_dependencies([raw.ConsumeMutexLock(mutex_lock=lock)]):
        second = raw.MutexLock(mutex=mutex)
    with tf.control_dependencies([second]):
        passed = tf.constant(True)
    # This reader keeps the first lock alive, so only the op can have released it.
    with tf.control_dependencies([passed]):
        again = raw.ConsumeMutexLock(mutex_lock=lock)

    assert session.run([passed, again], options=tf.RunOptions(timeout_in_ms=60_000))[0]


@checks_ops("FlushSummaryWriter", "CloseSummaryWriter")
def test_a_summary_writer_is_flushed_and_closed(session, tmp_path):
    summary = tf.contrib.summary
    writer = summary.create_file_writer(str(tmp_path))
    with writer.as_default(), summary.always_record_summaries():
        write = summary.scalar("loss", 0.5, step=3)
    session.run(writer.init())
    session.run(write)

    session.run(writer.flush())
    (path,) = tmp_path.iterdir()
    *_, event = tf.train.summary_iterator(str(path))
    assert (event.step, event.summary.value[0].simple_value) == (3, 0.5)

    session.run(writer.close())
    for op in write, writer.flush():
        with pytest.raises(tf.errors.NotFoundError, match="closed"):
            session.run(op)


@checks_ops("BoostedTreesCreateEnsemble")
def test_only_the_first_creation_of_an_ensemble_counts(session):
    handle = raw.BoostedTreesEnsembleResourceHandleOp()
    for leaf in 1.5, 7.0:
        stored = TreeEnsemble(trees=[{"nodes": [{"leaf": {"scalar": leaf}}]}], tree_weights=[2])
        session.run(raw.BoostedTreesCreateEnsemble(handle, 0, stored.SerializeToString()))

    assert session.run(raw.BoostedTreesPredict(handle, [[0]], 1)).tolist() == [[3]]


@checks_ops("BoostedTreesCreateQuantileStreamResource")
def test_new_quantile_streams_have_no_boundaries(session):
    handle = raw.BoostedTreesQuantileStreamResourceHandleOp()
    session.run(raw.BoostedTreesCreateQuantileStreamResource(handle, 0.1, 2))

    boundaries = session.run(raw.BoostedTreesQuantileStreamResourceGetBucketBoundaries(handle, 2))
    assert [each.tolist() for each in boundaries] == [[], []]
