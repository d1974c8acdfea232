"""`combinations`: one test method for each mix of parameters, execution mode and API version."""

from __future__ import annotations

import functools
import inspect
import itertools
import re
import unittest
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from typing import Any, TypeVar

from absl.testing import parameterized

from evergraph.eager.context import eager_mode, graph_mode
from evergraph.graph import Graph
from evergraph.platform import tf2

Combination = dict[str, object]
Test = Callable[..., object]
Target = TypeVar("Target", bound=Test)


class NamedObject:
    """Stands for `obj`, and appears as `name` in the name of a test."""

    def __init__(self, name: str, obj: Any) -> None:
        self._name, self._obj = name, obj

    def __repr__(self) -> str:
        return self._name

    def __getattr__(self, name: str) -> Any:
        return getattr(self._obj, name)

    def __call__(self, *args: object, **kwargs: object) -> Any:
        return self._obj(*args, **kwargs)

    def __iter__(self) -> Iterator[object]:
        return iter(self._obj)


def combine(**kwargs: object) -> list[Combination]:
    """Every way to pick one value for each keyword. What is not a list is the only choice."""
    choices = {key: value if isinstance(value, list) else [value] for key, value in sorted(kwargs.items())}
    return [dict(zip(choices, picked)) for picked in itertools.product(*choices.values())]


def times(*combined: Sequence[Combination]) -> list[Combination]:
    """Every way to join one combination from each list."""
    joined = []
    for parts in itertools.product(*combined):
        items = [item for part in parts for item in part.items()]
        if len(dict(items)) < len(items):
            raise ValueError(f"Keys need to not overlap: {[list(part) for part in parts]}")
        joined.append(dict(items))
    return joined


def _suffix(combination: Combination, index: int) -> str:
    """An address in a value's text would change from run to run, so the index stands for it."""
    words = (re.sub(r"0x[0-9a-f]+", str(index), str(word)) for item in combination.items() for word in item)
    return "_test" + "".join("_" + re.sub(r"[\W_]", "", word) for word in words)


def _in_its_mode(test: Test) -> Test:
    unwanted = {"mode", "tf_api_version"} - inspect.signature(test).parameters.keys()

    @functools.wraps(test)
    def run(self: unittest.TestCase, **combination: object) -> None:
        mode, version = combination.get("mode"), combination.get("tf_api_version")
        if version not in (None, 2 if tf2.enabled() else 1):
            self.skipTest(f"The test is for version {version} of the API.")
        if mode not in (None, "graph", "eager"):
            raise ValueError(f"'mode' has to be either 'eager' or 'graph' and not {mode!r}")
        with (
            eager_mode() if mode == "eager" else graph_mode() if mode else nullcontext(),
            Graph().as_default() if mode == "graph" else nullcontext(),
        ):
            test(self, **{key: value for key, value in combination.items() if key not in unwanted})

    return run


def generate(combinations: Sequence[Combination]) -> Callable[[Target], Target]:
    """Decorates a test of a `parameterized.TestCase`, or such a class for all its tests."""
    cases = [{**each, "testcase_name": _suffix(each, index)} for index, each in enumerate(combinations)]

    def decorate(target: Target) -> Target:
        if not isinstance(target, type):
            return parameterized.named_parameters(*cases)(_in_its_mode(target))
        for name, test in list(vars(target).items()):
            if name.startswith("test") and inspect.isfunction(test):
                setattr(target, name, _in_its_mode(test))
        return parameterized.named_parameters(*cases)(target)

    return decorate
