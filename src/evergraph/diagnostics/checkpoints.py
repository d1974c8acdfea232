"""`inspect_checkpoint`: print what a checkpoint holds."""

from __future__ import annotations

import math
import re

from evergraph import errors
from evergraph.saving.reading import NewCheckpointReader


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
