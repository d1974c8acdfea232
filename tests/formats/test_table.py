import struct

import pytest

from evergraph import errors
from evergraph.formats import snappy
from evergraph.formats.encoding import Malformed, varint
from evergraph.formats.table import Table, write_table
from tools.fuzz_formats import table_around


def test_keys_are_found_across_blocks(tmp_path):
    items = [(b"key/%05d" % n, bytes([n % 256]) * 3000) for n in range(0, 600, 2)]
    with open(tmp_path / "t", "wb") as file:
        write_table(file, items)
    table = Table(str(tmp_path / "t"))

    assert table.items() == items
    assert all(table.get(key) == value for key, value in items[::7] + items[85:91])
    assert [table.get(key) for key in (b"", b"key/00001", b"z")] == [None] * 3


def test_snappy_blocks_are_read(tmp_path):
    literal = b"\0\1\x0ck" + b"ab"
    packed = varint(24) + b"\x14" + literal + b"\x19\2" + b"\x1c" + struct.pack("<II", 0, 1)
    (tmp_path / "t").write_bytes(table_around(packed, compression=1))

    assert Table(str(tmp_path / "t")).items() == [(b"k", b"ab" * 6)]


def test_snappy_long_literals_and_far_copies():
    text = bytes(range(256)) + b"end" * 20
    literal = b"\xf4" + struct.pack("<H", len(text) - 1) + text
    copies = b"\x21\x01" + b"\x0a" + struct.pack("<H", 320) + b"\x07" + struct.pack("<I", 322)

    assert snappy.decompress(varint(325) + literal + copies) == text + text[59:63] + text[:3] + text[1:3]


def test_snappy_refuses_an_impossible_size():
    with pytest.raises(Malformed, match="cannot hold"):
        snappy.decompress(varint(2**32) + b"\0a")


def test_keys_that_would_outgrow_their_block_are_refused(tmp_path):
    block = b"\0" + varint(5000) + b"\0" + b"k" * 5000 + (varint(5000) + b"\0\0") * 5000 + bytes(4)
    (tmp_path / "t").write_bytes(table_around(block, compression=0))

    with pytest.raises(errors.DataLossError, match="bad entry"):
        Table(str(tmp_path / "t")).items()
