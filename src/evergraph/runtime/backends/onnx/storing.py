"""A graph and its weights as a model, in memory or in files."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from evergraph.platform.files import put_in_place
from evergraph.runtime.backends.onnx.nodes import OPSET

# A protocol buffer holds less than 2 GiB.
LARGEST_MESSAGE = 2**31 - 2**24
_SMALLEST_EXTERNAL = 1024
# Runtimes map weights into memory from offsets that are multiples of this.
_ALIGNMENT = 65536
_ML_OPSET = 2


def weights_path(path: Path) -> Path:
    return path.with_name(path.name + ".data")


def is_too_large(graph: onnx.GraphProto, weights: Mapping[str, np.ndarray]) -> bool:
    return (
        graph.ByteSize() + sum(value.nbytes + len(name) for name, value in weights.items()) > LARGEST_MESSAGE
    )


def check_target(path: Path, overwrite: bool) -> None:
    if not path.parent.is_dir():
        raise FileNotFoundError(f"The folder {path.parent} does not exist.")
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give the name of a file.")
    if os.path.lexists(path) and not overwrite:
        raise FileExistsError(f"{path} exists. Choose another name, or ask to overwrite it.")


def _uses_tables(graph: onnx.GraphProto) -> bool:
    return any(
        node.domain or any(_uses_tables(each.g) for each in node.attribute if each.HasField("g"))
        for node in graph.node
    )


def model_of(
    graph: onnx.GraphProto, weights: Mapping[str, np.ndarray], beside: Path | None
) -> onnx.ModelProto:
    """With `beside`, the larger weights are written to that file, and the model refers to it."""
    opsets = [helper.make_opsetid("", OPSET)]
    if _uses_tables(graph):
        opsets.append(helper.make_opsetid("ai.onnx.ml", _ML_OPSET))
    model = helper.make_model_gen_version(graph, opset_imports=opsets, producer_name="evergraph")
    with open(beside, "xb") if beside else contextlib.nullcontext() as file:
        for name, value in weights.items():
            if beside is None or file is None or value.nbytes < _SMALLEST_EXTERNAL or value.dtype == object:
                model.graph.initializer.append(numpy_helper.from_array(value, name))
                continue
            offset = file.seek(-file.tell() % _ALIGNMENT, os.SEEK_CUR)
            np.ascontiguousarray(value, value.dtype.newbyteorder("<")).tofile(file)
            tensor = model.graph.initializer.add(name=name, dims=value.shape, data_location="EXTERNAL")
            tensor.data_type = helper.np_dtype_to_tensor_dtype(value.dtype)
            for key, text in (("location", beside.name), ("offset", offset), ("length", value.nbytes)):
                tensor.external_data.add(key=key, value=str(text))
    return model


@contextlib.contextmanager
def staged(path: Path, overwrite: bool) -> Iterator[Path]:
    """Where to write the model, with its weights beside it. They move to `path` if the block succeeds."""
    with tempfile.TemporaryDirectory(prefix=".", suffix=".tmp", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        yield draft
        targets = [each for each in (weights_path(path), path) if Path(folder, each.name).exists()]
        for target in targets:
            check_target(target, overwrite)
        for target in targets:
            put_in_place(os.path.join(folder, target.name), str(target))
