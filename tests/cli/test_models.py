import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from PIL import Image

from tests.stored_models import KERNEL

EVERY_KIND = ["frozen.pb", "frozen.pbtxt", "run", "export", "hub", "keras.h5"]


def store(name="m.pb"):
    tf.train.write_graph(tf.get_default_graph(), ".", name, as_text=False)


def passing_on(dtype, shape):
    tf.identity(tf.placeholder(dtype, shape, "x"), "y")
    store()


@pytest.mark.parametrize("name", EVERY_KIND)
def test_show_gives_inputs_outputs_parameters_and_ops(command, models, name):
    found = json.loads(command(f"model show {models / name} --json").stdout)

    (endpoints,) = found["signatures"].values() or [found["likely"]]
    assert [(each["name"], each["dtype"], each["shape"]) for each in endpoints["inputs"]] == [
        ("x", "float32", [None, 3])
    ]
    assert "y" in [each["name"] for each in endpoints["outputs"]]
    assert found["parameters"]["count"] == 8 + (name == "run")  # the global step
    assert (found["ops"]["BiasAdd"], found["problems"]) == (1, [])


def test_show_as_text(command, models):
    shutil.copy(models / "frozen.pb", ".")

    assert command("model show frozen.pb").stdout.splitlines() == [
        "frozen.pb: frozen graph",
        "Parameters: 8 in 2 tensors, 32 bytes",
        "",
        "Likely inputs and outputs:",
        "  input   x  float32  [?, 3]",
        "  output  y  float32  [?, 2]",
        "",
        "8 ops: Const 2, Identity 2, BiasAdd 1, MatMul 1, Placeholder 1, Softmax 1",
        "",
        "evergraph has all of its ops.",
    ]


def test_show_finds_the_logits_of_a_graph_that_has_only_a_loss(command):
    images, labels = tf.data.Dataset.from_tensors(([[1.0, 2.0]], [[1.0]])).make_one_shot_iterator().get_next()
    rate = tf.placeholder_with_default(0.0, [], "rate")
    logits = tf.layers.dense(tf.nn.dropout(images, rate=rate), 1, name="fc")
    tf.train.AdamOptimizer().minimize(tf.losses.sigmoid_cross_entropy(labels, logits))
    tf.train.export_meta_graph("m.meta")

    found = json.loads(command("model show m.meta --json", 1).stdout)

    names = {role: [each["name"] for each in listed] for role, listed in found["likely"].items()}
    assert names == {"inputs": ["IteratorGetNext"], "optional_inputs": ["rate"], "outputs": ["fc/BiasAdd"]}
    assert "--checkpoint" in found["problems"][0]["message"]


def test_show_names_what_will_not_run_and_runs_nothing(command):
    x = tf.placeholder(tf.float32, [2], "x")
    with tf.control_dependencies([tf.io.write_file("written", "text")]):
        tf.identity(tf.py_func(np.abs, [tf.exp(x, "custom")], tf.float32), "y")
    graph_def = tf.get_default_graph().as_graph_def()
    next(node for node in graph_def.node if node.name == "custom").op = "RoiPool"
    graph_def.node.add(name="aside", op="Unheard\x1b[2J")
    tf.train.write_graph(graph_def, ".", "m.pb", as_text=False)

    problems = json.loads(command("model show m.pb --json", 1).stdout)["problems"]

    assert {each["op"]: each["blocks"] for each in problems} == {
        "WriteFile": True,
        "RoiPool": True,
        "PyFunc": True,
        "Unheard\x1b[2J": False,
    }
    assert "\x1b" not in command("model show m.pb", 1).stdout
    assert not Path("written").exists()


def test_a_lambda_comes_only_from_the_users_own_file(command, monkeypatch):
    monkeypatch.setattr("evergraph.install", lambda: None)  # The tests have the import hook already.
    names = {}
    exec("def double(x, by=2):\n    return by * x", names)
    with tf.Session():
        layer = tf.keras.layers.Lambda(names["double"], input_shape=[1], name="y")
        tf.keras.Sequential([layer]).save("m.h5")
    monkeypatch.setattr("evergraph.keras.saving.functions._dumped", {})
    Path("own.py").write_text("def double(x):\n    return 3 * x\n")

    shown = command("model show m.h5", 1).stdout
    printed = command("model run m.h5 --set y_input=[2] --custom-objects own.py").stdout

    assert "1 layer: Lambda 1" in shown and "runs no bytecode" in shown and "--custom-objects" in shown
    assert "the defaults [2]" in shown
    assert printed.split() == ["y", "float32", "[1,", "1]", "6"]


@pytest.mark.parametrize("name", EVERY_KIND)
def test_run_writes_the_outputs(command, models, example, name):
    np.save("x.npy", example[0].astype("f8"))

    command(f"model run {models / name} --input x=x.npy --out y.npz")

    np.testing.assert_allclose(np.load("y.npz")["y"], example[1], rtol=1e-5)


def test_run_takes_an_npz_file_values_and_text(command):
    a, b = tf.placeholder(tf.int32, [None], "a"), tf.placeholder(tf.int32, [], "in/b")
    flag, text = tf.placeholder(tf.bool, None, "flag"), tf.placeholder(tf.string, [None], "text")
    tf.identity(a * b * tf.cast(flag, tf.int32), "y")
    tf.identity(text + "!", "z")
    store()
    np.savez("all.npz", **{"a": np.arange(9), "in/b": 2})

    lines = command("model run m.pb --input all.npz --set flag=True --set text=é=1 --out o.npz").stdout

    assert lines.splitlines() == ["y  int32   [9]  min 0, mean 8, max 16 at [8]", "z  string  [1]  'é=1!'"]
    assert np.load("o.npz")["z"].tolist() == ["é=1!".encode()]


PIXELS = np.arange(24, dtype="u1").reshape(2, 4, 3) * 10


@pytest.mark.parametrize(
    ("dtype", "shape", "options", "expected"),
    [
        ("uint8", [1, None, None, 3], "", PIXELS[None]),
        ("float32", None, "--bgr", PIXELS[None, ..., ::-1]),
        ("float32", [None, 3, None, None], "--range -1,1", PIXELS.transpose(2, 0, 1)[None] / 127.5 - 1),
        ("float32", [None, None, 3], "--range 0,1", PIXELS / 255),
        ("float32", [None, 2, 4, 1], "", np.asarray(Image.fromarray(PIXELS).convert("L"))[None, ..., None]),
        ("uint8", None, "--gray", np.asarray(Image.fromarray(PIXELS).convert("L"))[None, ..., None]),
        ("uint8", [1, 1, 2, 3], "", np.asarray(Image.fromarray(PIXELS).resize((2, 1), 2))[None]),
        ("uint8", [None, None, 3], "--size 2x1", np.asarray(Image.fromarray(PIXELS).resize((2, 1), 2))),
    ],
)
def test_an_image_takes_the_inputs_layout_and_the_command_says_how(command, dtype, shape, options, expected):
    passing_on(dtype, shape)
    Image.fromarray(PIXELS).save("a=b.png")

    result = command(f"model run m.pb --input a=b.png --out y.npy {options}")

    np.testing.assert_allclose(np.load("y.npy"), expected, atol=1e-6)
    assert "with values from" in result.stderr


def test_a_photo_is_turned_upright(command):
    passing_on("uint8", [None, None, 3])
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(PIXELS)).save("photo.png", exif=exif)

    command("model run m.pb --input photo.png --out y.npy")

    np.testing.assert_array_equal(np.load("y.npy"), PIXELS)


def test_a_string_input_takes_a_files_bytes(command):
    Image.fromarray(PIXELS).save("x.png")
    tf.identity(tf.image.decode_png(tf.constant(b"sample", name="contents")), "y")
    store()

    command("model run m.pb --input x.png --out y.npy")

    np.testing.assert_array_equal(np.load("y.npy"), PIXELS)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "need a value, from --input or --set:\n  x: uint8 [?, 2]"),
        ("--set x=[1,2,3]", "has the shape [?, 2], and was given [3]"),
        ("--set x=[1,256]", "cannot hold all"),
        ("--set x=[1,0.5]", "cannot hold all"),
        ("--set x=one", "is not a number"),
        ("--set x=[1,2] --set x=[1,2]", "given twice"),
        ("--set xx=[1,2]", "Similar names: x"),
        ("--input x=objects.npy", "Python objects"),
        ("--input x=pickled.npy", "Python objects"),
        ("--input x=short.npy", "Cannot read short.npy"),
        ("--input x=m.pb", "neither a .npy or .npz file nor an image"),
        ("--input x=absent.npy", "absent.npy"),
        ("--set x=[1,2] --out short.npy", "--force"),
        ("--set x=[1,2] --out y.npy --output x --output y", "write a .npz"),
        ("--set x=[1,2] --tags serve", "only SavedModels"),
    ],
)
def test_bad_input_is_named_and_no_file_changes(command, arguments, message):
    passing_on("uint8", [None, 2])
    np.save("objects.npy", np.array([{}]), allow_pickle=True)
    Path("pickled.npy").write_bytes(pickle.dumps([1, 2]))
    with open("short.npy", "wb") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f4", "fortran_order": False, "shape": (10**12,)}
        )
    before = {path: path.read_bytes() for path in Path().iterdir()}

    assert message in command(f"model run m.pb {arguments}", 2).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("name", [*EVERY_KIND, "old.ckpt.meta"])
def test_the_weights_of_every_kind_are_listed_and_exported(command, models, name):
    report = json.loads(command(f"variables {models / name} --json").stdout)
    command(f"checkpoint export {models / name} w.npz")

    assert {"fc/kernel", "fc/bias"} <= {each["name"] for each in report["variables"]}
    assert "fc/kernel" in command(f"checkpoint list {models / name}").stdout
    np.testing.assert_array_equal(np.load("w.npz")["fc/kernel"], KERNEL)


@pytest.mark.parametrize("name", ["frozen.pb", "frozen.pbtxt"])
def test_a_frozen_graph_is_compared_with_a_checkpoint(command, models, name):
    assert (
        "0 differences, and 2 keys alike"
        in command(f"checkpoint diff {models / 'export'} {models / name}").stdout
    )


def test_a_downloaded_runs_weights_are_found_beside_its_state_file(command, models):
    shutil.copytree(models / "run", "run")
    Path("run/checkpoint").write_text('model_checkpoint_path: "/absent/model.ckpt-7"')

    assert "run/model.ckpt-7: 9 tensors" in command("checkpoint list run").stdout


def test_an_op_that_fails_is_named_without_a_line_of_code(command):
    tf.reshape(tf.placeholder(tf.float32, None, "x"), [2], "y")
    store()

    (line,) = command("model run m.pb --set x=1", 2).stderr.splitlines()

    assert line.startswith("evergraph: y (Reshape) failed: ")


def test_a_suffix_in_capitals_is_known(command, models):
    shutil.copy(models / "frozen.pb", "MODEL.PB")

    assert "fc/kernel" in command("checkpoint list MODEL.PB").stdout
    assert "2 variables" in command("variables MODEL.PB").stdout


def test_a_bare_graph_claims_nothing_about_collections(command, models):
    explained = command(f"variables {models / 'run/graph.pbtxt'} --why fc/kernel").stdout

    assert "holds no collections" in explained and "GLOBAL_VARIABLES" not in explained


def test_frozen_weights_are_told_from_other_constants(command, session):
    weights = [tf.Variable(3), tf.constant([1.5, -2], tf.bfloat16, name="half")]
    low, high = tf.constant(0.0, name="low"), tf.constant(1.0, name="high")
    weights.append(tf.dequantize(tf.constant([1, 2], tf.quint8, name="eight"), low, high))
    tf.identity(2.0 * tf.reshape(sum(tf.cast(each, tf.float32) for each in weights), [2, 1]), "y")
    session.run(tf.global_variables_initializer())
    frozen = tf.graph_util.convert_variables_to_constants(session, session.graph_def, ["y"])
    tf.train.write_graph(frozen, ".", "m.pb", as_text=False)

    command("checkpoint export m.pb w.npz")

    exported = {key: value.tolist() for key, value in np.load("w.npz").items()}
    assert exported == {"Variable": 3, "half": [1.5, -2], "eight": [1, 2], "low": 0, "high": 1}


@pytest.mark.parametrize("name", ["frozen.pb", "export", "keras.h5", "run/model.ckpt-7"])
def test_a_model_given_to_run_gets_a_pointer(command, models, name):
    assert f"evergraph model show {models / name}" in command(f"run {models / name}", 2).stderr


def test_a_sharded_version_1_checkpoints_error_gives_the_spelling_that_works(models, session):
    kernel = tf.get_variable("fc/kernel", [3, 2])
    saver, prefix = tf.train.Saver(), str(models / "old.ckpt")

    for read in (lambda: saver.restore(session, prefix), lambda: tf.train.NewCheckpointReader(prefix)):
        with pytest.raises((ValueError, tf.errors.NotFoundError), match="sharded version 1") as caught:
            read()
        saver.restore(session, str(caught.value).split("'")[-2])

    np.testing.assert_array_equal(session.run(kernel), KERNEL)
