"""Write models.zip: small models from TensorFlow 2.22, with what each gave. It needs tf_keras too.

Each folder holds a SavedModel and `values.npz`, and where the model can be frozen, `frozen.pb`.
"""

import shutil
import tempfile
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
import tf_keras
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

MODELS = {}
random = np.random.RandomState(0)


def floats(*shape):
    return random.standard_normal(shape).astype("f4")


def ids(limit, *shape):
    return random.randint(0, limit, shape).astype("i4")


def model(function):
    """`function` returns a module with a `__call__`, or a Keras model, and then example inputs."""
    MODELS[function.__name__] = function
    return function


def module(function, **parts):
    root = tf.Module()
    for name, part in parts.items():
        setattr(root, name, part)
    root.compute = function
    return root


def stack(library, example, *layers):
    network = library.Sequential([library.Input(example.shape[1:], dtype=example.dtype.name), *layers])
    network.set_weights(
        [np.abs(w + 0.1 * floats(*w.shape)) if w.ndim == 1 else w for w in network.get_weights()]
    )
    weights = [w.value if library is keras else w for w in network.variables]
    return module(lambda x: network(x, training=False), weights=weights), example


for prefix, library in [("keras2", tf_keras), ("keras3", keras)]:

    def add(name, build, prefix=prefix, library=library):
        MODELS[f"{prefix}_{name}"] = lambda: stack(library, *build(library.layers))

    add(
        "convolutions",
        lambda L: (
            floats(2, 9, 9, 3),
            *(L.Conv2D(4, 3, padding="same"), L.BatchNormalization(), L.ReLU(6), L.MaxPool2D()),
            *(L.SeparableConv2D(4, 2), L.Conv2DTranspose(2, 2, 2), L.Dropout(0.5), L.GlobalAvgPool2D()),
        ),
    )
    add(
        "masked_lstm",
        lambda L: (ids(3, 3, 5), L.Embedding(3, 4, mask_zero=True), L.Bidirectional(L.LSTM(3)), L.Dense(2)),
    )
    add("gru", lambda L: (floats(2, 4, 3), L.GRU(3, return_sequences=True), L.LayerNormalization()))
    add("volumes", lambda L: (floats(2, 4, 4, 4, 2), L.Conv3D(2, 2), L.BatchNormalization(), L.Flatten()))


@model
def growing_array():
    def compute(x):
        rows = tf.TensorArray(tf.float32, 0, dynamic_size=True)
        for i in tf.range(tf.shape(x)[0]):
            if tf.reduce_sum(x[i]) > 0:
                rows = rows.write(rows.size(), x[i] * 2)
        return rows.stack()

    return module(compute), floats(6, 3)


@model
def branches():
    def compute(x):
        chosen = tf.switch_case(tf.shape(x)[0] % 3, [lambda: x, lambda: x * x, lambda: -x])
        return tf.map_fn(lambda row: tf.scan(tf.add, row), chosen) if tf.size(x) > 0 else x

    return module(compute), floats(4, 3)


@model
def gradient_of_a_loop():
    def compute(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = tf.scan(lambda state, row: tf.tanh(state * row + row), x)
        return tape.gradient(y, x)

    return module(compute), floats(4, 2)


@model
def explicit_padding():
    kernel, pads = tf.Variable(floats(2, 2, 3, 2)), [[0, 0], [1, 0], [1, 1], [0, 0]]

    def compute(x):
        pooled = tf.nn.max_pool2d(x - 3, 2, 1, pads)
        return tf.nn.depthwise_conv2d(pooled, kernel, [1, 1, 1, 1], pads)

    return module(compute, kernel=kernel), floats(2, 4, 4, 3)


@model
def later_math():
    def compute(x):
        top = tf.math.top_k(x, tf.constant(2, tf.int64), index_type=tf.int64)
        segments, unit = tf.constant([0, 0, 2], tf.int64), tf.sigmoid(x)
        return {
            "top": top.indices,
            "mean": tf.sparse.segment_mean(x, [0, 1, 2], segments),
            "diagonals": tf.linalg.set_diag(
                tf.linalg.diag(x), tf.linalg.diag_part(x[:, None] * x[..., None])
            ),
            "counts": tf.math.bincount(top.indices, minlength=4, axis=-1),
            "ragged": tf.math.bincount(
                tf.RaggedTensor.from_row_lengths([0, 2, 2, 7], [3, 0, 1]), maxlength=3, axis=-1
            ),
            "warped": tf.raw_ops.ImageProjectiveTransformV3(
                images=x[None, ..., None],
                transforms=[[1, 0.2, 0, 0, 1, 0.5, 0, 0]],
                output_shape=[4, 4],
                fill_value=2.0,
                interpolation="BILINEAR",
            ),
            "special": tf.math.xlog1py(x, unit) + tf.math.erfinv(unit) + tf.math.ndtri(unit),
            "highest": tf.tensor_scatter_nd_max(x, [[0], [0]], x[1:]),
            "lowest": tf.tensor_scatter_nd_min(x, [[0, 1]], [-0.1]),
            "rounded": tf.quantization.quantize_and_dequantize_v2(x, -1.0, 1.0, range_given=True),
            "products": tf.matmul(*[tf.cast(x[None] * 9, tf.int8)] * 2, adjoint_b=True, output_type=tf.int32),
            "noise": tf.random.stateless_normal([3], [1, 2]) + tf.random.stateless_uniform([3], [3, 4]),
        }

    return module(compute), floats(3, 4)


@model
def examples():
    features = {"a": tf.io.FixedLenFeature([2], tf.float32, [5.0, 6.0]), "b": tf.io.VarLenFeature(tf.int64)}

    def compute(x):
        many, one = tf.io.parse_example(x, features), tf.io.parse_single_example(x[0], features)
        return {
            "a": many["a"] + one["a"],
            "b": tf.sparse.to_dense(many["b"]),
            "c": tf.sparse.to_dense(one["b"]),
        }

    first, second = tf.train.Example(), tf.train.Example()
    first.features.feature["b"].int64_list.value.extend([1, 2, 3])
    second.features.feature["a"].float_list.value.extend([1, 2])
    return module(compute), np.array([first.SerializeToString(), second.SerializeToString()], object)


@model
def vocabulary_file():
    path = Path(tempfile.mkdtemp(), "words.txt")
    path.write_text("the\ncat\nsat\n")
    words = tf.lookup.TextFileInitializer(str(path), tf.string, -2, tf.int64, -1)
    table, seen = (
        tf.lookup.StaticHashTable(words, -1),
        tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, 0),
    )
    seen.insert(["dog"], tf.constant([40], tf.int64))

    def compute(x):
        tokens = tf.strings.split(x).to_tensor()
        return table.lookup(tokens) + seen.lookup(tokens)

    return module(compute, table=table, seen=seen), np.array([b"the cat", b"a dog sat"], object)


@model
def text_vectorization():
    layer = tf_keras.layers.TextVectorization(vocabulary=["the", "cat", "the cat"], ngrams=2)
    return module(lambda x: layer(x), layer=layer), np.array([b"The cat!", b"a dog, the cat"], object)


@model
def encoded_image():
    image = tf.io.encode_png(random.randint(0, 255, (3, 4, 3)).astype("u1")).numpy()
    return module(lambda x: tf.io.decode_image(x[0], expand_animations=False)), np.array([image], object)


def write(folder, root, example):
    spec = tf.TensorSpec([None, *example.shape[1:]], tf.as_dtype(example.dtype), "x")
    compute = root.compute

    def named(x):
        result = tf.autograph.to_graph(compute)(x) if compute.__name__ == "compute" else compute(x)
        return result if isinstance(result, dict) else {"y": result}

    root.compute = tf.function(named, input_signature=[spec])
    tf.saved_model.save(root, folder, signatures=root.compute)
    results = {name: value.numpy() for name, value in root.compute(example).items()}
    np.savez(folder / "values.npz", x=example.astype("S") if example.dtype == object else example, **results)
    if not any(hasattr(root, name) for name in ("table", "layer")):
        frozen = convert_variables_to_constants_v2(root.compute.get_concrete_function())
        (folder / "frozen.pb").write_bytes(frozen.graph.as_graph_def().SerializeToString())


class Counter(tf.Module):
    """For the attributes and the calls of a loaded object."""

    def __init__(self):
        self.count = tf.Variable(2, name="count", trainable=False)
        self.parts = {"scales": [tf.Variable([1.0, 3.0], name="scale")]}
        self.shift = tf.constant([10.0, 20.0])

    @tf.function
    def __call__(self, x, doubled=False):
        return x * self.parts["scales"][0] * (2 if doubled else 1), {"shifted": x + self.shift}

    @tf.function(input_signature=[])
    def step(self):
        self.count.assign_add(1)


def main():
    keras.utils.set_random_seed(0)
    tf_keras.utils.set_random_seed(0)
    with tempfile.TemporaryDirectory() as folder:
        for name, build in MODELS.items():
            write(Path(folder, name), *build())
        counter = Counter()
        for doubled in (False, True):
            counter.__call__.get_concrete_function(tf.TensorSpec([None, 2]), doubled)
        tf.saved_model.save(counter, Path(folder, "counter"))
        shutil.make_archive(Path(__file__).with_name("models"), "zip", folder)


if __name__ == "__main__":
    main()
