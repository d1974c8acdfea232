import json
import os
import tracemalloc
from pathlib import Path, PurePosixPath, PureWindowsPath

import numpy as np
import pytest
import safetensors.torch
import tensorflow as tf
import torch


def save(prefix, values, **options):
    with tf.Graph().as_default(), tf.Session() as session:
        variables = {key: tf.Variable(value) for key, value in values.items()}
        session.run(tf.global_variables_initializer())
        tf.train.Saver(variables, **options).save(session, prefix, write_meta_graph=False)


def keys(prefix):
    return [key for key, _ in tf.train.list_variables(prefix)]


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def trained(command):
    table = tf.get_variable("table", [5, 2], partitioner=tf.fixed_size_partitioner(2))
    loss = tf.reduce_sum(tf.layers.dense(tf.convert_to_tensor(table), 3, name="fc"))
    with tf.variable_scope("train"):
        tf.train.AdamOptimizer().minimize(loss, tf.train.get_or_create_global_step())
    tf.train.ExponentialMovingAverage(0.9).apply(tf.trainable_variables("fc/bias"))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        return tf.train.Saver().save(session, "run/model")


@pytest.mark.parametrize("name", ["run", "run/model", "run/model.index", "run/model.data-00000-of-00001"])
def test_list_takes_any_name_for_a_checkpoint(command, trained, name):
    listed = json.loads(command(f"checkpoint list {name} --json").stdout)["tensors"]

    assert [(each["name"], each["shape"]) for each in listed] == tf.train.list_variables(trained)


def test_diff_finds_keys_shapes_and_values(command):
    same = {"same": [np.nan, 1.0], "empty": np.zeros([0, 2])}
    save("./a", same | {"old": [1, 2], "shape": [1.0], "value": [1.0, 2.0], "text": "x"})
    save("./b", same | {"new": [1, 2], "shape": [1.0, 2.0], "value": [1.0, 2.5], "text": "y"})

    found = json.loads(command("checkpoint diff a b --json", status=1).stdout)

    assert found["agreeing"] == 2
    assert [tuple(each.values()) for each in found["differences"]] == [
        ("only_in_first", "old", "int32 [2]"),
        ("only_in_second", "new", "int32 [2]; perhaps old"),
        ("mismatch", "shape", "float32 [1] against float32 [2]"),
        ("values", "text", "1 of 1 differ"),
        ("values", "value", "1 of 2 differ, by up to 0.5"),
    ]
    assert "3 differences" in command("checkpoint diff a b --no-values", status=1).stdout


@pytest.mark.parametrize("other", ["run", "run/model.meta"])
def test_a_checkpoint_agrees_with_itself_and_its_meta_graph(command, trained, other):
    assert command(f"checkpoint diff run {other}").stdout.startswith("0 differences")


def test_rename_keeps_values_and_parts_and_leaves_its_input(command, trained):
    before = files()
    line = r"checkpoint rename run new/model --from '^(fc|table)' --to 'net/\1' --from kernel --to w"

    assert "net/fc/w" in command(line + " --dry-run").stdout
    assert files() == before
    command(line)

    assert files().items() > before.items()
    for old, new in ("fc/kernel", "net/fc/w"), ("table", "net/table"), ("train/global_step",) * 2:
        assert np.array_equal(tf.train.load_variable(trained, old), tf.train.load_variable("new/model", new))
    assert len(keys("new/model")) == len(keys(trained))


def test_old_lstm_names_become_those_that_the_cells_have_now(command):
    names = {
        "rnn/basic_lstm_cell/weights": "rnn/basic_lstm_cell/kernel",
        "rnn/basic_lstm_cell/weights/Adam": "rnn/basic_lstm_cell/kernel/Adam",
        "rnn/gru_cell/gates/biases": "rnn/gru_cell/gates/bias",
        "MultiRNNCell/Cell1/BasicLSTMCell/Linear/Matrix": "multi_rnn_cell/cell_1/basic_lstm_cell/kernel",
        "m/BiRNN/FW/LSTMCell/W_P_0": "m/bidirectional_rnn/fw/lstm_cell/projection/kernel",
        "RNN/GRUCell/Candidate/Linear/Bias": "rnn/gru_cell/candidate/bias",
        "RNN/softmax/weights": "RNN/softmax/weights",
    }
    save("./old", {key: index for index, key in enumerate(names)}, write_version=1)

    command("checkpoint rename old new --old-lstm")

    assert [tf.train.load_variable("./new", key) for key in names.values()] == list(range(len(names)))


def test_export_leaves_out_the_optimizer_unless_asked(command, trained):
    command("checkpoint export run model.npz")
    said = command("checkpoint export run all.npz --with-slots").stderr

    kept = ["fc/bias", "fc/bias/ExponentialMovingAverage", "fc/kernel", "table", "train/global_step"]
    # As in TensorFlow, each part of the table has its slots under a garbled key of its own.
    whole = [key for key in keys(trained) if "/art_" not in key]
    assert (list(np.load("model.npz")), list(np.load("all.npz"))) == (kept, whole)
    assert "Left out table/art_0/Adam: the checkpoint has only a part of it." in said
    assert np.array_equal(np.load("model.npz")["table"], tf.train.load_variable(trained, "table"))


def test_export_keeps_every_type_that_the_format_has(command):
    kinds = "bool", "uint8", "int16", "int64", "float16", "float32", "float64", "complex64"
    values = {kind: np.arange(3).astype(kind) for kind in kinds}
    values |= {"scalar": np.float32(2), "empty": np.zeros([0, 2]), "file": np.eye(2)}
    save("./model", values | {"text": "x", "brain": lambda: tf.cast(1.5, tf.bfloat16)})

    said = command("checkpoint export model model.safetensors").stderr
    command("checkpoint export model model.npz")

    tensors, arrays = safetensors.torch.load_file("model.safetensors"), dict(np.load("model.npz"))
    assert "Left out text" in said
    assert tensors["brain"].dtype is torch.bfloat16
    assert tensors.pop("brain").item() == arrays.pop("brain") == 1.5
    for loaded in arrays, {key: tensor.numpy() for key, tensor in tensors.items()}:
        assert loaded.keys() == values.keys()
        for key, value in values.items():
            np.testing.assert_array_equal(loaded[key], value, strict=True)


def test_memory_is_bounded_by_the_largest_tensor(command):
    save("./big", {f"w{index}": np.zeros(2**18, "float32") for index in range(24)})
    command("checkpoint diff big big")  # so that no import is measured

    tracemalloc.start()
    for line in (
        "export big a.safetensors",
        "export big a.npz",
        "rename big b --from w --to v",
        "diff big big",
    ):
        command(f"checkpoint {line}")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 8 * 2**20


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("list nothing", "Failed to find any matching files"),
        ("list empty", "Couldn't find 'checkpoint' file"),
        ("list notes.npz", "notes.npz"),
        ("diff model nothing.meta", "does not exist"),
        ("diff model nothing.py", "nothing.py"),
        ("rename model model --from a --to c", "never writes over"),
        ("rename model empty --from a --to c", "is a folder"),
        ("rename model new --from a --to b", "a and b would both be named b"),
        ("rename model new --from a --to ''", "empty name"),
        ("rename model new --from '(' --to b", "Cannot replace '('"),
        ("rename model new --from z --to b", "No key would change"),
        ("rename model new --from a", "a --to for each --from"),
        ("rename model --from a --to c", "or --dry-run"),
        ("rename cut new --from a --to c", "cut short"),
        ("export model out.h5", ".safetensors or .npz"),
        ("export model notes.npz", "--force"),
        ("export cut notes.npz --force", "cut short"),
    ],
)
def test_bad_input_gets_a_message_and_changes_nothing(command, line, words):
    for prefix in "./cut", "./model":
        save(prefix, {"a": 1.0, "b": 2.0})
    os.truncate("cut.data-00000-of-00001", 5)
    os.mkdir("empty")
    Path("notes.npz").write_text("mine")
    before = files()

    assert words in command(f"checkpoint {line}", status=2).stderr
    assert files() == before


def test_progress_shows_on_a_terminal_only(command, trained, monkeypatch):
    for name in "FORCE_COLOR", "TTY_COMPATIBLE":
        monkeypatch.delenv(name, raising=False)
    assert not command("checkpoint export run quiet.npz").stderr

    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert "Exporting" in command("checkpoint export run shown.npz").stderr


def test_no_npz_key_is_a_path_that_leaves_its_folder_or_meets_another(command):
    safe = ["w", "a/w", "a/kernel:0", "..", "%2E%2E%2Fw", "a..b/w"]
    unsafe = ["../w", "a/../../w", "/w", "a//w", "a/./w", "..\\w", "C:w", "C:/w", "w\0x", "w.npy", ".. /w"]
    save("./model", {key: number for number, key in enumerate(safe + unsafe)})

    said = command("checkpoint export model model.npz").stderr

    arrays = np.load("model.npz")
    assert sorted(arrays[key] for key in arrays) == list(range(len(safe + unsafe)))
    assert [arrays[key] for key in safe] == list(range(len(safe)))
    assert said.count("Stored") == len(unsafe) and "Stored /w as %2Fw," in said
    for kind in PurePosixPath, PureWindowsPath:
        paths = [kind(name) for name in arrays.zip.namelist()]
        assert len(set(paths)) == len(paths) and not any(path.anchor or ".." in path.parts for path in paths)
