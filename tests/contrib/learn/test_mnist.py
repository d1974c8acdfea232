import functools
import gzip
import http.server
import struct
import threading

import pytest

from evergraph.contrib.learn import mnist


def write_files(folder, packed=True):
    folder.mkdir()
    for part in ("train", "t10k"):
        contents = {
            f"{part}-images-idx3-ubyte": struct.pack(">4i", 2051, 3, 2, 2) + bytes(range(12)),
            f"{part}-labels-idx1-ubyte": struct.pack(">2i", 2049, 3) + bytes([4, 5, 6]),
        }
        for name, content in contents.items():
            (folder / (name + ".gz" * packed)).write_bytes(gzip.compress(content) if packed else content)
    return folder


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(
        http.server.SimpleHTTPRequestHandler, directory=write_files(tmp_path / "served")
    )
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_missing_files_are_downloaded_once(mirror, tmp_path, capsys):
    for downloads in (4, 0):
        data = mnist.read_data_sets(tmp_path / "new", validation_size=1, source_url=mirror)

        assert data.train.labels.tolist() == [5, 6]
        assert capsys.readouterr().err.count("Downloading") == downloads


def test_a_wrong_checksum_leaves_no_file(mirror, tmp_path, monkeypatch):
    monkeypatch.setattr(mnist, "DEFAULT_SOURCE_URL", mirror)

    with pytest.raises(OSError, match="checksum"):
        mnist.read_data_sets(tmp_path / "new", source_url=mirror)

    assert not list((tmp_path / "new").iterdir())


def test_a_failed_download_says_where_to_put_the_file(mirror, tmp_path):
    with pytest.raises(OSError, match=r"404.*Put a copy of it at .*train-images"):
        mnist.read_data_sets(tmp_path / "new", source_url=mirror + "absent/")


def test_unpacked_files_are_read_without_a_download(mirror, tmp_path):
    folder = write_files(tmp_path / "unpacked", packed=False)

    data = mnist.read_data_sets(folder, validation_size=0, source_url=mirror + "absent/")

    assert data.test.labels.tolist() == [4, 5, 6]


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda content: content[:-12], "is damaged"),
        (lambda content: b"<html>Forbidden</html>", "Invalid magic number"),
        (lambda content: gzip.decompress(content)[:-1], "cut short"),
    ],
)
def test_a_damaged_file_is_named(mirror, tmp_path, damage, complaint):
    path = write_files(tmp_path / "damaged") / "train-images-idx3-ubyte.gz"
    path.write_bytes(damage(path.read_bytes()))

    with pytest.raises(ValueError, match=complaint) as raised:
        mnist.read_data_sets(path.parent, source_url=mirror)

    assert path.name in str(raised.value)
