"""`inspect_checkpoint`: print what a checkpoint holds."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.platform.tool_flags import parse_flags, reporting_errors
from evergraph.saving.checkpoint_reader import NewCheckpointReader


def print_tensors_in_checkpoint_file(
    file_name: str,
    tensor_name: str,
    all_tensors: bool,
    all_tensor_names: bool = False,
    count_exclude_pattern: str = "",
) -> None:
    """Print one tensor, all of them, or a list. An unreadable file is reported too, and raises nothing."""
    try:
        reader = NewCheckpointReader(file_name)
        shapes = reader.get_variable_to_shape_map()
        if all_tensors or all_tensor_names or tensor_name:
            for name in sorted(shapes) if all_tensors or all_tensor_names else [tensor_name]:
                print("tensor_name: ", name)
                if all_tensors or not all_tensor_names:
                    print(reader.get_tensor(name))
        else:
            print(reader.debug_string().decode())
    except errors.OpError as error:
        print(error)
        return
    excluded = {name for name in shapes if count_exclude_pattern and re.search(count_exclude_pattern, name)}
    if count_exclude_pattern:
        size = sum(math.prod(shapes[name]) for name in excluded)
        counts = f"{len(excluded)} tensors ({size} params)"
        print(f"# Excluding {counts} that match {count_exclude_pattern} when counting.")
    print("# Total number of params:", sum(math.prod(shapes[name]) for name in shapes.keys() - excluded))


def parse_numpy_printoption(kv_str: str) -> None:
    """Set one of NumPy's print options from text such as "precision=3"."""
    key, _, text = kv_str.partition("=")
    kind = type(np.get_printoptions().get(key))
    if not text or kind not in (int, bool, str):
        raise ValueError(f"'{kv_str}' is not a print option of NumPy in the form k=v.")
    value: Any = text.lower() in ("true", "1") if kind is bool else kind(text)
    np.set_printoptions(**{key: value})


@reporting_errors()
def run_inspect_checkpoint() -> None:
    flags = parse_flags(
        "Print a checkpoint's keys or tensors. --file_name is its prefix.",
        file_name="",
        tensor_name="",
        count_exclude_pattern="",
        all_tensors=False,
        all_tensor_names=False,
        printoptions=[],
    )
    if not flags.file_name:
        raise ValueError("Give the checkpoint's prefix as --file_name.")
    for option in vars(flags).pop("printoptions"):
        parse_numpy_printoption(option)
    print_tensors_in_checkpoint_file(**vars(flags))
