#!/usr/bin/env python3
"""Write what CUDA and MPS refuse, by the tables that ship with the installed PyTorch.

The simulated GPU reads the result. It needs no GPU. Run it with the oldest PyTorch that evergraph supports,
which has the fewest kernels.
"""

import argparse
import ast
import collections
import importlib.resources
import sys
import textwrap
import unittest
from pathlib import Path
from types import SimpleNamespace

import torch
import yaml

TABLE = Path(__file__).parents[1] / "tests" / "device_kernels.txt"
BACKENDS = ("cuda", "mps")
DTYPES = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 complex64 complex128"


def without_kernels():
    """Pairs of a backend and an operator that native_functions.yaml gives a kernel for the CPU but not it."""
    path = importlib.resources.files("torchgen") / "packaged/ATen/native/native_functions.yaml"
    entries = {entry["func"].partition("(")[0]: entry for entry in yaml.safe_load(path.read_text("utf-8"))}
    for name, entry in entries.items():
        sources = entry, entries.get(entry.get("structured_delegate"), {})
        keys = set(
            " ".join(keys for source in sources for keys in source.get("dispatch", ()))
            .replace(",", " ")
            .split()
        )
        keys |= {"CPU", "CUDA"} if any("ufunc_inner_loop" in source for source in sources) else set()
        if "CPU" in keys and not any(key.startswith("Composite") for key in keys):
            yield from ((backend, name) for backend in BACKENDS if backend.upper() not in keys)


def mps_list(name):
    """A list of PyTorch's MPS tests. Their module defines those only on a Mac."""
    source = (importlib.resources.files("torch") / "testing/_internal/common_mps.py").read_text("utf-8")
    for node in ast.walk(ast.parse(source)):
        targets = getattr(node, "targets", [getattr(node, "target", None)])
        if getattr(targets[0], "id", None) == name:
            return eval(ast.unparse(node.value), {"torch": torch, "MACOS_VERSION": 15.0})
    raise LookupError(f"PyTorch's MPS tests no longer have {name}")


def lacking_dtypes():
    """For each backend and function, the dtypes that PyTorch's tests expect to work only on the CPU."""
    # Only PyTorch's own test runner needs this package.
    sys.modules["expecttest"] = SimpleNamespace(TestCase=unittest.TestCase)
    from torch.testing._internal.common_methods_invocations import op_db

    known = {getattr(torch, name) for name in DTYPES.split()}
    unimplemented, takes_complex = mps_list("UNIMPLEMENTED_XFAILLIST"), mps_list("SUPPORTED_COMPLEX_OPS")
    variants = collections.defaultdict(list)
    for info in op_db:
        key, name = info.name + info.variant_test_name, info.aten_name.rpartition(".")[2]
        on_cpu = known & set(info.supported_dtypes("cpu"))
        if not on_cpu or info.name.startswith(("sparse.", "masked.")):
            continue  # These share their last name with another function.
        on_mps = set(info.supported_dtypes("mps")) - set(unimplemented.get(key) or ())
        on_mps -= set() if key in takes_complex else {torch.complex64}
        variants["cuda", name].append(on_cpu - set(info.supported_dtypes("cuda")))
        # MPS holds no tensor of these two at all.
        variants["mps", name].append(on_cpu - on_mps - {torch.float64, torch.complex128})
    return {key: set.intersection(*lacking) for key, lacking in variants.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=TABLE)
    options = parser.parse_args()
    groups = collections.defaultdict(set)
    for backend, name in without_kernels():
        groups[backend, "any"].add(name)
    for (backend, name), lacking in lacking_dtypes().items():
        if lacking:
            groups[backend, " ".join(x for x in DTYPES.split() if getattr(torch, x) in lacking)].add(name)
    sections = [
        f"{backend} refuses {dtypes}:\n{textwrap.fill(' '.join(sorted(names)), 110)}"
        for (backend, dtypes), names in sorted(groups.items())
    ]
    heading = f"Written by tools/record_device_kernels.py with PyTorch {torch.__version__.partition('+')[0]}."
    options.output.write_text("\n\n".join([heading, *sections]) + "\n", "utf-8")


if __name__ == "__main__":
    main()
