"""Code for other processors than the host's."""

import platform

import numpy as np
import pytest
import tensorflow as tf

from evergraph.runtime.backends.native.llvm import library
from evergraph.runtime.backends.native.llvm.function import Target, routine
from evergraph.runtime.backends.native.routines import machine

is_x86 = pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="needs an x86 processor")


def model():
    """A training step that takes most kinds of routine."""
    tf.set_random_seed(1)
    images, tokens = tf.placeholder(tf.float32, [None, 9, 9, 3]), tf.placeholder(tf.int32, [None, None])
    seen = tf.layers.batch_normalization(tf.layers.conv2d(images, 21, 3, 2, "same"), training=True)
    seen = tf.layers.conv2d(tf.layers.dense(tf.tile(seen, [1, 2, 2, 1]), 48), 48, 3, padding="same")
    seen = tf.layers.flatten(tf.layers.max_pooling2d(tf.nn.elu(seen), 2, 2))
    words = tf.nn.dropout(tf.gather(tf.get_variable("table", [30, 70]), tokens), 0.8)
    _, read = tf.nn.dynamic_rnn(tf.nn.rnn_cell.GRUCell(37), words, dtype=tf.float32)
    logits = tf.layers.dense(tf.concat([seen, tf.sin(read), tf.floor(tf.erf(read) * 2)], 1), 30)
    loss = tf.losses.sparse_softmax_cross_entropy(tokens[:, 0], logits)
    loss += tf.to_float(tf.reduce_mean(tf.matmul(*[tf.to_double(logits)] * 2, transpose_a=True))) / 1000
    random = np.random.RandomState(0)
    feeds = [{images: random.rand(n, 9, 9, 3), tokens: random.randint(30, size=(n, n))} for n in (4, 13, 7)]
    return [loss, tf.argmax(logits, 1), tf.train.MomentumOptimizer(0.01, 0.9).minimize(loss)], feeds


def use(monkeypatch, **changes):
    other = library.Library(library.host_target()._replace(**changes))
    monkeypatch.setattr(library, "host_library", lambda: other)


@is_x86
@pytest.mark.parametrize(("cpu", "vector_bytes"), [("x86-64", 16), ("haswell", 32)])
def test_sse_and_avx2(monkeypatch, compiled, cpu, vector_bytes):
    if vector_bytes > library.host_target().vector_bytes:
        pytest.skip("needs AVX2")
    use(monkeypatch, cpu=cpu, features="", vector_bytes=vector_bytes, vector_registers=16)
    assert compiled(*model()).is_whole


@pytest.mark.parametrize(
    ("target", "instruction"),
    [
        (Target("aarch64-unknown-linux-gnu", "generic", "", 16, 32), "fmla"),
        (Target("x86_64-unknown-linux-gnu", "skylake-avx512", "", 64, 32), "zmm"),
    ],
    ids=["arm64", "avx512"],
)
def test_other_vectors_give_the_same_results_and_compile_for_their_processors(
    monkeypatch, compiled, target, instruction
):
    # LLVM splits or joins the vectors for the host, which so runs the same loops and tiles.
    use(monkeypatch, vector_bytes=target.vector_bytes, vector_registers=target.vector_registers)
    outcome = compiled(*model())
    assert outcome.is_whole and outcome.count("convolve")
    routines = [routine(machine.execute), *outcome.native.executable.routines]
    assert instruction in library.Library(target).assembly(routines)
