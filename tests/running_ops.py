"""Seeing which ops evergraph really runs, and spoiling an op's results to see whether a test notices."""

import contextlib
import re
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import torch

from evergraph.eager import dispatch, kernels
from evergraph.ops.core import DEFINITIONS, Cell, binding
from evergraph.runtime import plan
from evergraph.runtime.ir.building import _FORWARDING

# A plan does the work of these itself.
_IN_THE_PLAN = {*_FORWARDING, "Const", "NoOp", "Placeholder", "PlaceholderV2"}


def _forget_eager_kernels():
    kernels.restart_streams()
    dispatch._calls.clear()


@contextlib.contextmanager
def _binding_through(wrap):
    """Every kernel that is bound in the block becomes `wrap(op_type, kernel)`."""
    original = binding.bind

    def bind(op, *args):
        return wrap(op.type, original(op, *args))

    def swap(old, new):
        for name, module in list(sys.modules.items()):
            # The public namespaces would load all their names if they were searched.
            is_searched = name.startswith("evergraph.") and not name.startswith("evergraph.tf")
            if is_searched and vars(module).get("bind") is old:
                module.bind = new
        _forget_eager_kernels()

    swap(original, bind)
    try:
        yield
    finally:
        swap(bind, original)


@contextlib.contextmanager
def ops_that_run():
    """A set that gains the type of each op whose kernel returns, or that is part of a plan and has none."""
    ran, prune = set(), plan.prune

    def wrap(op_type, kernel):
        def function(*args, **options):
            results = kernel.function(*args, **options)
            ran.add(op_type)
            return results

        return kernel._replace(function=function)

    def pruned(*args):
        program = prune(*args)
        planned = {node.op.type for node in program.nodes()} & DEFINITIONS.keys()
        ran.update(each for each in planned if each in _IN_THE_PLAN or DEFINITIONS[each].kernel is None)
        return program

    with _binding_through(wrap), mock.patch.object(plan, "prune", pruned):
        yield ran


@contextlib.contextmanager
def checks_ops(*op_types):
    """Around a test that compares the results of these ops, or as its decorator. It fails unless they run."""
    with ops_that_run() as ran:
        yield
    missing = sorted(set(op_types) - ran)
    assert not missing, (
        f"This is to check {missing}, which did not run. See 'Op coverage' in docs/testing.md."
    )


def claimed_by_tests():
    """The op types that are named in a call of `checks_ops`, in any test."""
    sources = (
        path.read_text(encoding="utf-8", errors="replace") for path in Path(__file__).parent.rglob("*.py")
    )
    calls = (call for source in sources for call in re.findall(r"checks_ops\(([^)]*)\)", source))
    return {op_type for call in calls for op_type in re.findall(r'"(\w+)"', call)}


def _other_value(value):
    """Raises TypeError for a handle, a dataset or another object that only other ops look into."""
    if isinstance(value, list | tuple):
        return [_other_value(item) for item in value]
    if isinstance(value, bytes):
        return b"?" + value
    if not isinstance(value, torch.Tensor | np.ndarray | np.generic):
        raise TypeError
    if value.dtype in (torch.bool, bool):
        return ~value
    if isinstance(value, torch.Tensor):
        return value + 1
    if value.dtype == object:
        return np.array(_other_value(value.ravel().tolist()), object).reshape(value.shape)
    return np.asarray(value + value.dtype.type(1))


@contextlib.contextmanager
def spoiling(op_type):
    """Ops of this type give other results, or do nothing if all they do is to change something.

    The set gains `op_type` once that has happened.
    """
    spoiled = set()

    def wrap(bound_type, kernel):
        def function(*args, **options):
            gives_cell = kernel.outputs == (binding.Form.CELL,) and args[1:] and isinstance(args[0], Cell)
            if gives_cell or not kernel.outputs:
                spoiled.add(op_type)
                return args[0] if gives_cell else None
            results = kernel.function(*args, **options)
            with contextlib.suppress(TypeError):
                results = _other_value(results)
                spoiled.add(op_type)
            return results

        return kernel._replace(function=function) if bound_type == op_type else kernel

    with _binding_through(wrap):
        yield spoiled
