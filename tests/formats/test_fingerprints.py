import random

import pytest

from evergraph.formats.fingerprints import fingerprint_in_python


def test_fingerprints_in_python_are_those_of_the_library():
    farmhash = pytest.importorskip("farmhash", reason="there the sweep checks them against 1.15.5")
    texts = [random.Random(size).randbytes(size) for size in range(400)] + [b"\xff" * n for n in range(200)]

    assert list(map(fingerprint_in_python, texts)) == list(map(farmhash.Fingerprint64, texts))
