import errno
import itertools
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from evergraph import errors
from evergraph.formats.checkpoint import Piece, merge_bundles, open_checkpoint, write_bundle, write_version1

FIXTURES = Path(__file__).parent.parent / "conformance/cases/files/fixtures"
FLOAT = 1


def pieces_of(reader):
    for name, (dtype, shape, regions) in reader.tensors.items():
        extents = [":".join("-" if n < 0 else f"{start},{n}" for start, n in region) for region in regions]
        for spec in [" ".join([*map(str, shape), extent]) if extent else "" for extent in extents] or [""]:
            yield Piece(name, dtype, reader.read(name, spec), spec)


def filled(value):
    return [Piece(name, FLOAT, np.full(5, value, np.float32)) for name in "ab"]


def values(prefix):
    reader = open_checkpoint(prefix)
    return {float(x) for name in "ab" for x in reader.read(name)}


def no_links(source, target):
    raise OSError(errno.EPERM, "no hard links here")


@pytest.mark.parametrize("folder", ["dtypes", "partitioned", "many"])
def test_bundles_have_tensorflows_bytes(tmp_path, folder):
    write_bundle(str(tmp_path / "model"), list(pieces_of(open_checkpoint(FIXTURES / folder / "model"))))

    for name in ["model.index", "model.data-00000-of-00001"]:
        assert (tmp_path / name).read_bytes() == (FIXTURES / folder / name).read_bytes()


def test_version1_has_tensorflows_bytes(tmp_path):
    write_version1(str(tmp_path / "m"), list(pieces_of(open_checkpoint(FIXTURES / "v1/model.ckpt"))))

    assert (tmp_path / "m").read_bytes() == (FIXTURES / "v1/model.ckpt").read_bytes()


def test_merged_parts_read_as_one_tensor(tmp_path):
    full = np.arange(60000, dtype=np.float32).reshape(300, 200)
    write_bundle(str(tmp_path / "left"), [Piece("w", FLOAT, full[:, :90], "300 200 -:0,90")])
    with pytest.raises(errors.InvalidArgumentError, match="sufficient slices"):
        open_checkpoint(tmp_path / "left").read("w")
    write_bundle(str(tmp_path / "right"), [Piece("w", FLOAT, full[:, 90:], "300 200 -:90,110")])
    merge_bundles([str(tmp_path / "left"), str(tmp_path / "right")], str(tmp_path / "m"))
    reader = open_checkpoint(tmp_path / "m")

    assert sorted(os.listdir(tmp_path)) == ["m.data-00000-of-00002", "m.data-00001-of-00002", "m.index"]
    np.testing.assert_array_equal(reader.read("w"), full)
    np.testing.assert_array_equal(reader.read("w", "300 200 7,2:80,20"), full[7:9, 80:100])


def test_a_mapped_tensor_outlives_its_file_and_cannot_change_it(tmp_path):
    prefix, value = str(tmp_path / "m"), np.arange(50000, dtype=np.float32)
    write_bundle(prefix, [Piece("odd", 10, np.array(True)), Piece("w", FLOAT, value)])
    open_checkpoint(prefix).read("w", mapped=True)[:] = 0
    mapped = open_checkpoint(prefix).read("w", mapped=True)
    write_bundle(prefix, filled(1))

    np.testing.assert_array_equal(mapped, value)


@pytest.mark.parametrize("links", [True, False])
def test_every_step_of_overwriting_leaves_a_whole_checkpoint(tmp_path, monkeypatch, links):
    folder, states = tmp_path / "run", []
    write_bundle(str(folder / "m"), filled(1))

    def copying_first(call):
        def wrapper(*args):
            states.append(shutil.copytree(folder, tmp_path / str(len(states))))
            return call(*args)

        return wrapper

    with monkeypatch.context() as patch:
        patch.setattr(os, "link", os.link if links else no_links)
        for name in ["replace", "remove", "link"]:
            patch.setattr(os, name, copying_first(getattr(os, name)))
        write_bundle(str(folder / "m"), filled(2))

    assert [found for found, _ in itertools.groupby(values(state / "m") for state in states)] == [{1}, {2}]
    for state in states:
        write_bundle(str(state / "m"), filled(3))
        assert values(state / "m") == {3}
        assert sorted(path.name for path in state.glob("m*")) == ["m.data-00000-of-00001", "m.index"]


def test_every_flipped_bit_is_harmless_or_reported(tmp_path):
    write_bundle(str(tmp_path / "m"), filled(1))
    for path in list(tmp_path.iterdir()):
        good = path.read_bytes()
        for position in range(len(good)):
            path.write_bytes(good[:position] + bytes([good[position] ^ 4]) + good[position + 1 :])
            try:
                assert values(tmp_path / "m") == {1}
            except errors.DataLossError as error:
                assert str(path) in error.message
        path.write_bytes(good)


def test_a_missing_checkpoint_points_to_its_neighbours(tmp_path):
    write_bundle(str(tmp_path / "m-7"), filled(1))

    with pytest.raises(errors.NotFoundError, match=r"holds these checkpoints: .*m-7"):
        open_checkpoint(tmp_path / "m")
    with pytest.raises(errors.DataLossError, match=r"pass its prefix, .*m-7$"):
        open_checkpoint(tmp_path / "m-7.data-00000-of-00001")
