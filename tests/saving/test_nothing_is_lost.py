"""Kills, full disks and failed restores."""

import os
import random
import resource
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest

from evergraph import tf
from tools.kill_while_saving import WAYS, kill_repeatedly


def save(saver, session, path, step=None):
    return saver.save(session, path, step, write_meta_graph=False)


def save_values(path, values):
    with tf.Graph().as_default(), tf.Session() as session:
        for name, value in values.items():
            tf.Variable(value, name=name)
        session.run(tf.global_variables_initializer())
        return save(tf.train.Saver(), session, path)


@pytest.mark.parametrize("way", WAYS)
def test_a_kill_leaves_a_whole_checkpoint(way):
    outcomes = kill_repeatedly(way, 3, random.Random(0), write_meta_graph=False)

    assert outcomes.total() == 3


@pytest.mark.parametrize("step", [None, 2])
@pytest.mark.parametrize(("size", "room"), [(100_000, 50_000), (1, 60)], ids=["data", "index"])
def test_running_out_of_room_leaves_the_previous_checkpoint(session, tmp_path, step, size, room):
    weights = tf.Variable(tf.ones([size]))
    saver = tf.train.Saver(max_to_keep=1)
    weights.initializer.run()
    previous = save(saver, session, tmp_path / "m")
    files = sorted(os.listdir(tmp_path))
    weights.load(np.zeros(size))

    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(tf.errors.OpError, match="File too large"):
            save(saver, session, tmp_path / "m", step)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)

    assert (tf.train.latest_checkpoint(tmp_path), sorted(os.listdir(tmp_path))) == (previous, files)
    saver.restore(session, previous)
    assert weights.eval().min() == 1


def test_two_spellings_of_a_prefix_do_not_delete_each_other(session, tmp_path):
    tf.Variable(1.0, name="v").initializer.run()
    saver = tf.train.Saver(max_to_keep=1)
    save(saver, session, f"{tmp_path}/m")

    assert tf.train.load_variable(save(saver, session, f"{tmp_path}/./m"), "v") == 1


def test_all_mismatches_are_reported_at_once_and_nothing_changes(session, tmp_path):
    stored = {"fine": 5.0, "cell/weights": ones(3, 2), "other": ones(7), "wide": ones(4), "whole": 1}
    path = save_values(tmp_path / "m", stored)
    fine = tf.Variable(0.0, name="fine")
    for name, shape in {"cell/kernel": [3, 2], "wide": [5], "whole": []}.items():
        tf.get_variable(name, shape)
    fine.initializer.run()

    with pytest.raises(tf.errors.NotFoundError) as caught:
        tf.train.Saver().restore(session, path)

    lines = caught.value.message.splitlines()
    assert "Key cell/kernel not found in checkpoint" in lines[1] and lines[1].endswith("shape: cell/weights")
    assert "expected dtype float does not equal original dtype int32" in lines[2]
    assert "lhs shape= [5] rhs shape= [4]" in lines[3]
    assert fine.eval() == 0


def ones(*shape):
    return np.ones(shape, np.float32)


@pytest.mark.parametrize("sharded", [False, True])
def test_damage_in_the_last_tensor_changes_no_variable(session, tmp_path, sharded):
    path = save_values(tmp_path / "m", {"a": ones(30_000), "z": ones(30_000)})
    shard = Path(path + ".data-00000-of-00001")
    shard.write_bytes(shard.read_bytes()[:-1] + b"\0")
    first = tf.Variable(tf.zeros([30_000]), name="a")
    with tf.device("/cpu:0"):
        tf.Variable(tf.zeros([30_000]), name="z")
    first.initializer.run()

    with pytest.raises(tf.errors.DataLossError, match="Checksum does not match for z") as caught:
        tf.train.Saver(sharded=sharded).restore(session, path)

    assert str(shard) in caught.value.message
    assert not first.eval().any()


def test_a_restored_variable_does_not_depend_on_the_file(session, tmp_path):
    value = np.arange(3_000_000, dtype=np.float32)
    path = save_values(tmp_path / "m", {"a": True, "w": value})
    weights = tf.Variable(tf.zeros(value.shape), name="w")
    saver = tf.train.Saver()
    for _ in range(2):  # Into a new buffer, and into the existing one.
        saver.restore(session, path)
    Path(path + ".data-00000-of-00001").write_bytes(b"")

    np.testing.assert_array_equal(weights.eval(), value)


@pytest.mark.skipif(not os.path.exists("/proc/self/clear_refs"), reason="reads Linux's peak memory")
@pytest.mark.parametrize("use_resource", [False, True])
def test_saving_and_restoring_take_little_memory(session, tmp_path, use_resource):
    def peak_megabytes():
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024

    for size in [16_000_000] + [200_000] * 40:
        tf.Variable(tf.placeholder(tf.float32, [size]), use_resource=use_resource).load(ones(size))
    saver = tf.train.Saver()
    Path("/proc/self/clear_refs").write_text("5")
    before = peak_megabytes()

    saver.restore(session, save(saver, session, tmp_path / "m"))

    assert peak_megabytes() - before < 24


def test_training_on_in_a_copy_of_a_run_deletes_nothing_of_the_original(session, tmp_path):
    tf.Variable(1.0).initializer.run()
    save(tf.train.Saver(), session, tmp_path / "run/m", 1)
    names = sorted(os.listdir(shutil.copytree(tmp_path / "run", tmp_path / "copy")))

    for folder in "copy", "run":
        assert sorted(os.listdir(tmp_path / "run")) == names
        saver = tf.train.Saver(max_to_keep=1)
        state = tf.train.get_checkpoint_state(tmp_path / folder)
        saver.recover_last_checkpoints(state.all_model_checkpoint_paths)
        save(saver, session, tmp_path / folder / "m", 2)

    assert not tf.train.checkpoint_exists(tmp_path / "run/m-1")


def test_a_manager_deletes_nothing_outside_its_folder(session, tmp_path):
    elsewhere = save_values(tmp_path / "best/m", {"v": 1.0})
    (tmp_path / "run").mkdir()
    lines = 'model_checkpoint_path: "../best/m"', 'all_model_checkpoint_paths: "../best/m"'
    (tmp_path / "run/checkpoint").write_text("\n".join([*lines, "all_model_checkpoint_timestamps: 5"]))
    manager = tf.train.CheckpointManager(tf.train.Checkpoint(), tmp_path / "run", max_to_keep=1)
    assert len(manager.checkpoints) == 1
    manager.save()

    assert tf.train.load_variable(elsewhere, "v") == 1


def test_a_pattern_in_a_state_file_deletes_only_checkpoints(session, tmp_path):
    tf.Variable(1.0).initializer.run()
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "checkpoint").write_text('model_checkpoint_path: "n*"')
    saver = tf.train.Saver(max_to_keep=1, write_version=1)
    saver.recover_last_checkpoints([tf.train.latest_checkpoint(tmp_path)])
    save(saver, session, tmp_path / "m")

    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_pattern_in_a_state_file_spares_the_new_checkpoint(session, tmp_path):
    tf.Variable(1.0, name="v").initializer.run()
    (tmp_path / "checkpoint").write_text('model_checkpoint_path: "*"')
    saver = tf.train.Saver(max_to_keep=1, write_version=1)
    saver.recover_last_checkpoints([tf.train.latest_checkpoint(tmp_path)])

    assert tf.train.load_variable(save(saver, session, tmp_path / "m"), "v") == 1


@pytest.mark.parametrize("name", ["../../private.txt", "/private.txt"])
def test_an_asset_outside_a_saved_model_is_refused(session, tmp_path, name):
    builder = tf.saved_model.Builder(tmp_path / "model")
    builder.add_meta_graph_and_variables(session, ["serve"], main_op=tf.no_op())
    builder._model.meta_graphs[0].asset_file_def.add(filename=name)
    builder.save()

    with tf.Session(graph=tf.Graph()) as other, pytest.raises(ValueError, match="lies outside"):
        tf.saved_model.load(other, ["serve"], tmp_path / "model")
