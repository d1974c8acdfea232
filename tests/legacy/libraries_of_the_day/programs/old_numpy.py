import io
import json
import logging
import pickle
import random
import sys
import tempfile
import xml.etree.ElementTree as ET

import numpy as np
from showing import show

grid, pixels = np.arange(12).reshape(3, 4), np.array([200, 100, 255], np.uint8)
weights = np.ones((2, 2), np.float32)


def total():
    value = 0
    for pixel in pixels:
        value += pixel
    return value


def axes():
    index = [slice(None)] * 2
    index[1] = slice(None, None, -1)
    copy = grid.copy()
    copy[[np.arange(2), [1, 2]]] += 100
    return copy[index]


def against_nothing():
    return [bool(grid != []), bool(grid == []), bool(grid[:0, 0] != []), [] == []]


def stored(save, *values, **named):
    file = io.BytesIO()
    save(file, *values, **named)
    file.seek(0)
    return file


def starred():
    scope = {"__name__": "__main__"}
    exec("from numpy import *\nfound = max(1, 2), min(3, 0), round(2.5), isnan(NaN), mat([1]).shape", scope)
    return scope["found"]


def set_item():
    copy = grid.copy()
    copy.itemset(5, -1)
    copy.itemset((2, 3), -2)
    return copy


def bytes_joined():
    signed, items = pixels.astype("int8"), [0]
    products = [pixels + 256 * pixels[::-1], pixels * 65536, 256**2 * signed, signed * 256, weights * 256]
    return products, [each.dtype.name for each in products], len(items * 256)


def in_place():
    copy, scale = weights.copy(), np.sqrt(2.0 / 8)
    copy *= scale
    return copy, [x.dtype.name for x in (weights / np.sqrt(4), -scale * 2 * weights, grid * scale, scale + 1)]


show("pixels", lambda: [total(), pixels[0] * 256, 300 - pixels[1], pixels[0] << 8, pixels[0] + 0.5])
show("pixels together", lambda: [(pixels[1] + pixels[1]).dtype.name, pixels + 1, pixels[1] * [0][:0]])
show("scalars", in_place)
show("scalars stored", lambda: type(pickle.loads(pickle.dumps(np.sqrt(2.0)))).__name__)
show("mean loss", lambda: json.dumps([(0 + np.float32(1.5)) / 2]))
show("wrapping", lambda: [np.array([-1, 256], dtype=np.uint8), np.asarray([300], "int8")])
show("filled", lambda: [np.full(2, 10**10, np.uint32), np.full_like(pixels, -1), np.full(1, -1, dtype="u1")])
show("bytes joined", bytes_joined)
show("axes", axes)
show("against nothing", against_nothing)
show("unequal rows", lambda: [np.shape([[1], [2, 3]]), len(np.random.permutation([[1], [2, 3]]))])
show("generator", lambda: np.sum(x for x in range(4)))
show("inverse", lambda: np.unique(grid % 2, return_inverse=True)[1])
show("normed", lambda: np.histogram([1, 2, 2], 2, normed=True)[0])
show("starred", starred)
show("itemset", set_item)
show("sctypes", lambda: [kind.__name__ for kind in np.sctypes["uint"]])
show("npy", lambda: np.load(stored(np.save, {"fc": [weights, grid]}), encoding="latin1").item())
show("npz", lambda: np.load(stored(np.savez, words={"a": 1}, grid=grid))["words"][()])
show("dump", lambda: [np.load(stored(lambda file: pickle.dump(grid, file))), np.loads(grid.dumps())])
show("children", lambda: [x.tag for x in ET.fromstring("<a><b/><c/></a>").getchildren()])
show("sample", lambda: sorted(random.sample({1, 2}, 2)))
logging.basicConfig(stream=sys.stdout, format="%(message)s")
logging.warning("logged %.1f", np.array([2.5]))


def read_as(text, **options):
    with tempfile.TemporaryDirectory() as folder:
        with open(folder + "/table", "w") as file:
            file.write(text)
        return np.loadtxt(folder + "/table", **options)


show(
    "text",
    lambda: [
        read_as("1.0 2.7e1 3", dtype="int32"),
        read_as("a b\nc\n", dtype=str, delimiter="\n"),
    ],
)
show("deleted", lambda: np.delete([4, 5, 6], np.append([], 1)))
show("expanded", lambda: [np.expand_dims(np.ones((2, 3)), axis=3).shape, np.expand_dims([1, 2], 4).shape])
