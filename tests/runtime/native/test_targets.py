"""Code for other processors than the host's."""

import platform

import numpy as np
import pytest
import tensorflow as tf

from evergraph.runtime.backends.native import image_kernels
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


def special_ways():
    """Products that skip zeros, transposing copies, a thin convolution, a wide pool and a histogram."""
    random, fetches, feed = np.random.RandomState(0), [], {}
    for dtype in tf.float32, tf.float64:
        x = tf.placeholder(dtype, [131, 701])
        weights = tf.Variable(random.randn(701, 203), dtype=dtype)
        feed[x] = np.eye(131, 701) + np.eye(131, 701, 570)
        y = tf.matmul(x, weights)
        fetches += [y, tf.transpose(*tf.gradients(tf.sin(y), weights))]
    images = tf.Variable(random.randn(2, 10, 10, 11), dtype=tf.float32)
    thin = tf.layers.conv2d(images, 2, 3, padding="same", kernel_initializer=tf.glorot_normal_initializer(1))
    fetches += tf.gradients(tf.layers.max_pooling2d(thin, 5, 5), tf.trainable_variables()[2:])
    # Whole numbers have exact sums in any order.
    return [*fetches, tf.summary.histogram("h", tf.round(images[:, 1:, 1:] * 9))], [feed]


def check_special_ways(compiled):
    outcome = compiled(*special_ways())
    assert outcome.is_whole and not outcome.misses
    assert [outcome.count(name) for name in ("multiply_sparse", "transpose", "_tally")] == [4, 2, 1]
    return outcome.native.executable.routines


def check_image_kernels(monkeypatch):
    """Gives their routines."""
    used = set()
    entry = image_kernels._entry.__wrapped__
    monkeypatch.setattr(image_kernels, "_entry", lambda wanted: used.add(wanted) or entry(wanted))
    monkeypatch.setattr(image_kernels, "host_library", library.host_library)

    def augmented(x):
        x = tf.image.adjust_saturation(tf.image.adjust_hue(tf.image.resize_bilinear(x, [7, 13]), 0.2), 1.3)
        return tf.image.hsv_to_rgb(tf.image.rgb_to_hsv(x))

    images, results = np.random.RandomState(0).randint(256, size=(1, 9, 5, 3), dtype=np.uint8), []
    for setting in "off", "always":
        monkeypatch.setenv("EVERGRAPH_COMPILE", setting)
        with tf.Graph().as_default(), tf.Session() as session:
            dataset = tf.data.Dataset.from_tensors(images).map(augmented)
            results.append(session.run(dataset.make_one_shot_iterator().get_next()))
    np.testing.assert_array_equal(*results)
    assert len(used) == 5
    return used


def use(monkeypatch, **changes):
    other = library.Library(library.host_target()._replace(**changes))
    monkeypatch.setattr(library, "host_library", lambda: other)


@is_x86
@pytest.mark.parametrize(("cpu", "vector_bytes"), [("x86-64", 16), ("haswell", 32)])
def test_sse_and_avx2(monkeypatch, compiled, cpu, vector_bytes):
    if vector_bytes > library.host_target().vector_bytes:
        pytest.skip("needs AVX2")
    use(monkeypatch, cpu=cpu, features="", vector_bytes=vector_bytes, vector_registers=16)
    check_special_ways(compiled)
    assert compiled(*model()).is_whole
    check_image_kernels(monkeypatch)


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
    special = check_special_ways(compiled)
    outcome = compiled(*model())
    assert outcome.is_whole and outcome.count("convolve")
    routines = [routine(machine.execute), *outcome.native.executable.routines, *special]
    routines = dict.fromkeys([*routines, *check_image_kernels(monkeypatch)])
    assert instruction in library.Library(target).assembly(routines)
