import gzip
import struct

import pytest

from evergraph import errors
from evergraph.formats.encoding import checksum
from evergraph.formats.records import TFRecordOptions, TFRecordWriter, tf_record_iterator

RECORDS = [b"first", b"", bytes(range(256)) * 3000]


def write(path, options=None, records=RECORDS):
    with TFRecordWriter(path, options) as writer:
        for record in records:
            writer.write(record)
    return path


@pytest.mark.parametrize("options", [None, "GZIP", 1, TFRecordOptions("ZLIB", 2, compression_level=1)])
def test_records_come_back(tmp_path, options):
    assert list(tf_record_iterator(write(tmp_path / "r", options), options)) == RECORDS


@pytest.mark.parametrize("options", [None, "GZIP"])
def test_a_record_larger_than_one_piece(tmp_path, options):
    records = [bytes(17 * 2**20), b"next"]

    assert list(tf_record_iterator(write(tmp_path / "r", options, records), options)) == records


def test_joined_gzip_files_read_as_one(tmp_path):
    path = write(tmp_path / "r", "GZIP")
    path.write_bytes(path.read_bytes() * 2)

    assert list(tf_record_iterator(path, "GZIP")) == RECORDS * 2


def test_a_dropped_writer_completes_its_file(tmp_path):
    TFRecordWriter(tmp_path / "r", "GZIP").write(b"kept")

    assert b"kept" in gzip.decompress((tmp_path / "r").read_bytes())


def test_flushed_records_are_readable_before_closing(tmp_path):
    with TFRecordWriter(tmp_path / "r", "ZLIB") as writer:
        writer.write(b"early")
        writer.flush()

        assert list(tf_record_iterator(tmp_path / "r", "ZLIB")) == [b"early"]
    with pytest.raises(errors.FailedPreconditionError, match="closed"):
        writer.write(b"late")


def test_forgotten_compression_is_named(tmp_path):
    with pytest.raises(errors.DataLossError, match=r'corrupted record at 0 .*"GZIP"'):
        list(tf_record_iterator(write(tmp_path / "r", "GZIP")))


@pytest.mark.parametrize("options", [None, "GZIP"])
def test_a_declared_length_is_not_trusted(tmp_path, options):
    length = struct.pack("<Q", 2**60)
    content = length + struct.pack("<I", checksum(length)) + b"little"
    (tmp_path / "r").write_bytes(gzip.compress(content) if options else content)

    with pytest.raises(errors.DataLossError, match="truncated record at 0"):
        list(tf_record_iterator(tmp_path / "r", options))
