"""What is named, and what replaces something deleted, is on the disk."""

import os
from pathlib import Path

import pytest

from evergraph import tf


class Disk:
    """Follows which contents and names a power failure would keep."""

    def __init__(self, root, monkeypatch):
        self.root, self.sizes, self.names, self.moments = root, {}, {}, []
        fsync, replace, remove = os.fsync, os.replace, os.remove

        def syncing(descriptor):
            status = os.fstat(descriptor)
            self.sizes[status.st_ino] = status.st_size
            if os.path.isdir(descriptor):
                self.names[status.st_ino] = {each.name: each.inode() for each in os.scandir(descriptor)}
            fsync(descriptor)

        def replacing(source, target):
            self.moments.append((f"write {Path(target).name}", self.at_risk()))
            assert not os.path.exists(target) or self.holds(Path(source)), f"{target} could come back empty"
            replace(source, target)

        def removing(path):
            self.moments.append((f"delete {Path(path).name}", self.at_risk()))
            remove(path)

        for name, function in {"fsync": syncing, "replace": replacing, "remove": removing}.items():
            monkeypatch.setattr(os, name, function)

    def holds(self, file):
        return self.sizes.get(file.stat().st_ino) == file.stat().st_size

    def reaches(self, path):
        listed = self.names.get(path.parent.stat().st_ino, {})
        return path == self.root or (
            listed.get(path.name) == path.stat().st_ino and self.reaches(path.parent)
        )

    def at_risk(self):
        files = (path for path in self.root.rglob("[!.]*") if path.is_file())
        return [path.name for path in files if not (self.holds(path) and self.reaches(path))]

    def at_risk_at(self, start):
        """The files that could be lost at the moments with this label, which there must be."""
        found = [files for label, files in self.moments if label.startswith(start)]
        assert found
        return {name for files in found for name in files}


@pytest.fixture
def disk(tmp_path, monkeypatch):
    (tmp_path / "disk").mkdir()
    return Disk(tmp_path / "disk", monkeypatch)


@pytest.mark.parametrize("options", [{}, {"sharded": True}, {"write_version": 1}], ids=str)
def test_a_checkpoint_is_on_the_disk_before_it_is_named_or_an_older_one_goes(session, disk, options):
    tf.Variable([1.0, 2.0]).initializer.run()
    saver = tf.train.Saver(max_to_keep=1, **options)
    (disk.root / "new/run").mkdir(parents=True)
    for step in 1, 1, 2:
        saver.save(session, disk.root / "new/run/m", step)

    assert not disk.at_risk_at("write checkpoint") | disk.at_risk_at("delete m-1")
    assert not disk.at_risk()


def test_the_data_is_on_the_disk_before_each_index(session, disk):
    tf.Variable([1.0, 2.0]).initializer.run()
    for _ in range(2):
        tf.train.Saver().save(session, disk.root / "m")

    assert not disk.at_risk_at("write m.index")


def test_a_managed_checkpoint_is_on_the_disk_before_an_older_one_goes(session, disk):
    variable = tf.Variable(1.0)
    variable.initializer.run()
    manager = tf.train.CheckpointManager(tf.train.Checkpoint(v=variable), disk.root / "run", max_to_keep=1)
    manager.save()
    manager.save()

    assert not disk.at_risk_at("write checkpoint") | disk.at_risk_at("delete ckpt-1")


def test_a_saved_model_is_on_the_disk_before_its_main_file(session, disk, tmp_path):
    (tmp_path / "words.txt").write_text("word")
    tf.add_to_collection(tf.GraphKeys.ASSET_FILEPATHS, tf.constant(str(tmp_path / "words.txt")))
    variable = tf.Variable(1.0)
    variable.initializer.run()
    builder = tf.saved_model.Builder(disk.root / "model")
    builder.add_meta_graph_and_variables(session, ["serve"], None, tf.get_collection("asset_filepaths"))
    builder.save()

    assert (disk.root / "model/assets/words.txt").exists()
    assert not disk.at_risk_at("write saved_model.pb") and not disk.at_risk()
