"""Several savers and readers on one prefix."""

import contextlib
import multiprocessing
import os
import threading
from pathlib import Path

import numpy as np
import pytest

from evergraph import tf
from evergraph.formats.checkpoint import bundle_reader
from evergraph.graph import SaveableObject, SaveSpec
from evergraph.platform import locks
from evergraph.saving import checkpoint_state
from tests.waiting import PATIENCE

FORK = multiprocessing.get_context("fork")


class Model:
    """Two variables full of `value`, on two devices, in a graph that says which value it is for."""

    def __init__(self, value, **options):
        with tf.Graph().as_default():
            self.variables = [tf.Variable(tf.fill([30_000], float(value)), name="a")]
            with tf.device("/cpu:0"):
                self.variables.append(tf.Variable(float(value), name="b"))
            tf.add_to_collection("value", value)
            self.saver, self.session = tf.train.Saver(**options), tf.Session()
            self.session.run(tf.global_variables_initializer())

    def save(self, path, step=None):
        return self.saver.save(self.session, path, step)

    def restored(self, path):
        self.saver.restore(self.session, path)
        return set(np.hstack(self.session.run(self.variables)))


def stored(path):
    reader = tf.train.load_checkpoint(path)
    return {*reader.get_tensor("a"), reader.get_tensor("b")}


def graph_value(prefix):
    with open(f"{prefix}.meta", "rb") as file:
        return tf.MetaGraphDef.FromString(file.read()).collection_def["value"].int64_list.value[0]


def before(monkeypatch, owner, name, action, call=1):
    """Run `action` once, just before that call of a function."""
    original, calls = getattr(owner, name), []

    def wrapper(*args, **keywords):
        calls.append(args)
        if len(calls) == call:
            action()
        return original(*args, **keywords)

    monkeypatch.setattr(owner, name, wrapper)


@pytest.mark.parametrize("options", [{}, {"sharded": True}, {"write_version": 1}], ids=str)
@pytest.mark.parametrize("worker", [FORK.Process, threading.Thread], ids=["processes", "threads"])
def test_savers_of_one_prefix_leave_a_whole_checkpoint_at_all_times(tmp_path, worker, options):
    path, reader = tmp_path / "m", Model(0, **options)
    reader.save(path)
    names, finished = sorted(os.listdir(tmp_path)), FORK.Array("b", 3)

    def save_often(value, model):
        for _ in range(12):
            model.save(path)
        finished[value] = True

    workers = [worker(target=save_often, args=(value, Model(value, **options))) for value in (1, 2)]
    for each in workers:
        each.start()
    while any(each.is_alive() for each in workers):
        assert len(reader.restored(path)) == len(stored(tmp_path)) == 1

    assert finished[1:] == [1, 1]
    assert stored(path) == {graph_value(path)}
    assert sorted(os.listdir(tmp_path)) == names


def test_a_second_saver_waits_for_the_graph_and_the_state_of_the_first(tmp_path, monkeypatch):
    first, second, path = Model(1), Model(2), tmp_path / "m"
    other = threading.Thread(target=second.save, args=[path])

    def let_the_other_try():
        other.start()
        other.join(0.3)
        assert other.is_alive() and stored(path) == {1}

    before(monkeypatch, first.saver, "export_meta_graph", let_the_other_try)
    first.save(path)
    other.join()

    assert stored(path) == {graph_value(path)} == {2}


def test_savers_may_wait_for_each_other_to_compute_their_values(tmp_path):
    meeting = threading.Barrier(2, timeout=PATIENCE)

    def save():
        with tf.Graph().as_default(), tf.Session() as session:
            value = tf.py_func(lambda: np.float32(meeting.wait() * 0), [], tf.float32)
            tf.train.Saver({"v": value_saveable(value)}).save(session, tmp_path / "m")

    def value_saveable(value):
        saveable = SaveableObject(value, [SaveSpec(value, "", "v")], "v")
        saveable.restore = lambda *_: tf.no_op()
        return saveable

    other = threading.Thread(target=save)
    other.start()
    save()
    other.join()

    assert not meeting.broken and tf.train.load_variable(tmp_path, "v") == 0


def test_the_lock_of_a_killed_saver_blocks_nobody(tmp_path):
    def die_in_a_turn():
        with locks.locking_folder_of(tmp_path / "m"):
            os._exit(0)

    child = FORK.Process(target=die_in_a_turn)
    child.start()
    child.join()
    assert os.listdir(tmp_path) == [".checkpoint.lock"]

    assert stored(Model(1).save(tmp_path / "m")) == {1}
    assert not list(tmp_path.glob(".*"))


def test_a_signal_handler_may_save_during_a_save(tmp_path, monkeypatch):
    model = Model(1)
    before(monkeypatch, os, "replace", lambda: Model(2).save(tmp_path / "last"))

    assert (stored(model.save(tmp_path / "m")), stored(tmp_path / "last")) == ({1}, {2})


@pytest.mark.parametrize("options", [{}, {"sharded": True}, {"write_version": 1}], ids=str)
def test_a_reader_keeps_what_was_overwritten_and_deleted(tmp_path, options):
    reader = tf.train.NewCheckpointReader(Model(1, **options).save(tmp_path / "m"))
    Model(2, **options).save(tmp_path / "m")
    assert reader.get_tensor("b") == 1
    tf.gfile.DeleteRecursively(tmp_path)

    assert set(reader.get_tensor("a")) == {1}


def test_a_reader_that_opens_during_a_save_gets_one_checkpoint(tmp_path, monkeypatch):
    path = Model(1).save(tmp_path / "m")
    before(monkeypatch, bundle_reader, "OpenFile", lambda: Model(2).save(path), call=2)

    assert stored(path) == {2}


def test_all_ops_of_a_restore_read_one_checkpoint(tmp_path, monkeypatch):
    path = Model(1, sharded=True).save(tmp_path / "m")
    other = Model(2, sharded=True)
    # The first two reads verify, and the others restore.
    before(monkeypatch, bundle_reader.BundleReader, "read", lambda: other.save(path), call=3)

    assert Model(0, sharded=True).restored(path) == {1}
    assert stored(path) == {2}


def test_the_latest_checkpoint_is_found_while_older_ones_are_deleted(tmp_path, monkeypatch):
    model = Model(1, max_to_keep=1)
    model.save(tmp_path / "m", 1)
    before(monkeypatch, checkpoint_state, "exists_or_explain", lambda: model.save(tmp_path / "m", 2))

    assert tf.train.latest_checkpoint(tmp_path) == f"{tmp_path}/m-2"


def open_files():
    for link in Path("/proc/self/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):  # Other threads open and close files too.
            yield link.readlink()


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="lists Linux's open files")
def test_a_dropped_reader_holds_no_file(tmp_path):
    path = Model(1).save(tmp_path / "m")

    assert stored(path) == Model(0).restored(path)
    assert not [file for file in open_files() if file.is_relative_to(tmp_path.resolve())]
