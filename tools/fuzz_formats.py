"""Feed damaged records, tables and checkpoints to the parsers.

    python tools/fuzz_formats.py --rounds 100000 --seed 0

A round fails if it raises anything but a TensorFlow error that names the file, takes seconds, or
allocates megabytes. Checksums would stop most damage at the door, so most rounds write valid ones over it.
"""

import argparse
import collections
import logging
import random
import struct
import tempfile
import time
import tracemalloc
import zlib
from pathlib import Path

import numpy as np

from evergraph import errors
from evergraph.formats import records, table
from evergraph.formats.checkpoint import Piece, open_checkpoint, write_bundle, write_version1
from evergraph.formats.encoding import checksum, varint

MAX_SECONDS = 5
MAX_BYTES = 40 * 2**20
HUGE = [2**24 + 1, 2**31 - 1, 2**32, 2**40, 2**63 - 1, 2**64 - 1]
PIECES = [
    Piece("floats", 1, np.arange(12, dtype=np.float32).reshape(3, 4)),
    Piece("parts", 9, np.arange(4).reshape(2, 2), "3 2 0,2:-"),
    Piece("parts", 9, np.arange(2).reshape(1, 2), "3 2 2,1:0,2"),
    Piece("words", 7, np.array([b"", b"some", b"words" * 40], object)),
]


def damage(rng, content):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(len(content) + 1)
        end, replacement = rng.choice(
            [
                (at + 1, bytes(byte ^ 1 << rng.randrange(8) for byte in content[at : at + 1])),
                (at + 1, rng.randbytes(1)),
                (at + 1, varint(rng.choice(HUGE))),
                (at + rng.randrange(1, 9), b""),
                (at, content[rng.randrange(at + 1) : at]),
                (len(content), b""),
            ]
        )
        content[at:end] = replacement
    return bytes(content)


def table_around(block, compression):
    """A table that is sound but for the contents of its one data block."""

    def sealed(content, kind=0):
        content += bytes([kind])
        return content + struct.pack("<I", checksum(content))

    location = varint(0) + varint(len(block))
    index = bytes([0, 1, len(location), 0xFF]) + location + struct.pack("<II", 0, 1)
    footer = bytes(2) + varint(len(block) + 5) + varint(len(index))
    magic = struct.pack("<Q", 0xDB4775248B80FB57)
    return sealed(block, compression) + sealed(index) + footer.ljust(40, b"\0") + magic


def fuzz_table(rng, path):
    block = b"\0\3\5keyvalue" + b"\2\2\11ep" + b"ab" * 4 + b"a" + struct.pack("<II", 0, 1)
    packed = varint(len(block)) + b"\x44" + block[:18] + b"\x0d\2" + b"\x1c" + block[-8:]
    compression = rng.randrange(2)
    path.write_bytes(table_around(damage(rng, packed if compression else block), compression))
    table.Table(str(path)).items()


def fuzz_checkpoint(rng, path):
    if rng.random() < 0.5:
        write_version1(str(path), PIECES)
        index = victim = path
    else:
        write_bundle(str(path), PIECES)
        index = Path(f"{path}.index")
        victim = rng.choice([index, Path(f"{path}.data-00000-of-00001")])
    if rng.random() < 0.3:
        victim.write_bytes(damage(rng, victim.read_bytes()))
    else:
        items = dict(table.Table(str(index)).items())
        key = rng.choice(list(items))
        items[key] = damage(rng, items[key])
        with index.open("wb") as file:
            table.write_table(file, items.items())
    reader = open_checkpoint(path)
    for name in reader.tensors:
        reader.read(name)


def fuzz_records(rng, path):
    content = b""
    for record in [b"first", b"", rng.randbytes(300)]:
        length = struct.pack("<Q", rng.choice(HUGE) if rng.random() < 0.1 else len(record))
        content += length + struct.pack("<I", checksum(length)) + record + struct.pack("<I", checksum(record))
    kind, window_bits = rng.choice([("", None), ("ZLIB", 15), ("GZIP", 31)])
    content = zlib.compress(content, wbits=window_bits) if kind else content
    path.write_bytes(damage(rng, content) if rng.random() < 0.8 else content)
    list(records.tf_record_iterator(path, kind))


def fuzz(rounds, seed):
    """Run the rounds, and count their outcomes by parser and error class."""
    outcomes = collections.Counter()
    tracemalloc.start()
    try:
        for number in range(rounds):
            rng = random.Random(f"{seed}/{number}")
            target = rng.choice([fuzz_table, fuzz_checkpoint, fuzz_records])
            with tempfile.TemporaryDirectory() as folder:
                outcomes[target.__name__, run_round(target, rng, Path(folder, "victim"))] += 1
    finally:
        tracemalloc.stop()
    return outcomes


def run_round(target, rng, path):
    start, outcome = time.process_time(), "read"
    tracemalloc.reset_peak()
    try:
        target(rng, path)
    except errors.OpError as error:
        assert str(path) in error.message, error
        outcome = type(error).__name__
    assert time.process_time() - start < MAX_SECONDS
    assert tracemalloc.get_traced_memory()[1] < MAX_BYTES
    return outcome


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    for (name, outcome), count in sorted(fuzz(arguments.rounds, arguments.seed).items()):
        print(f"{name:16} {outcome:22} {count}")
