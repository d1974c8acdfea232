"""`DatasetTestBase`: assertions about what a dataset yields, the same in a graph and eagerly."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from evergraph import errors, ops
from evergraph.data import nest as data_nest
from evergraph.data.datasets.dataset import Dataset, make_initializable_iterator, make_one_shot_iterator
from evergraph.data.datasets.elements import Nest, get_output_shapes, get_output_types
from evergraph.data.datasets.iterators import EagerIterator
from evergraph.graph import DType, Operation, dtypes, executing_eagerly, get_default_graph
from evergraph.ops import TensorArray
from evergraph.testing.case import TestCase
from evergraph.testing.combinations import Combination, combine

__unittest = True


def default_test_combinations() -> list[Combination]:
    return combine(mode=["eager", "graph"], tf_api_version=[1, 2])


def _arrays(value: object) -> list[object]:
    """What is compared of one fetched component. A sparse value has three parts."""
    if hasattr(value, "dense_shape"):
        return [getattr(value, part) for part in ("indices", "values", "dense_shape")]
    return [value]


class DatasetTestBase(TestCase):
    """The base class for tests of datasets."""

    def getNext(
        self, dataset: Dataset, requires_initialization: bool = False, shared_name: str | None = None
    ) -> Callable[[], Any]:
        """A function whose result `evaluate` turns into the next element. A TensorArray comes stacked."""

        def stacked(element: object) -> object:
            return element.stack() if isinstance(element, TensorArray) else element

        if executing_eagerly() or get_default_graph().building_function:
            elements = EagerIterator(dataset)
            return lambda: stacked(elements.get_next())
        if requires_initialization:
            iterator = make_initializable_iterator(dataset, shared_name)
            self.evaluate(iterator.initializer)
        else:
            iterator = make_one_shot_iterator(dataset)
        element = stacked(iterator.get_next())
        return lambda: element

    def _fetched(self, get_next: Callable[[], object]) -> Iterator[Any]:
        with contextlib.suppress(errors.OutOfRangeError):
            while True:
                yield self.evaluate(get_next())

    def assert_op_cancelled(self, op: Operation) -> None:
        self.assertRaises(errors.CancelledError, self.evaluate, op)

    def assertValuesEqual(self, expected: object, actual: object) -> None:
        """`assertAllEqual` that takes sparse values too."""
        for pair in zip(_arrays(expected), _arrays(actual), strict=True):
            self.assertAllEqual(*pair)

    def _paired(self, first: Sequence[object], second: Sequence[object]) -> Iterable[tuple[Any, Any]]:
        self.assertEqual(len(first), len(second), "The numbers of elements differ.")
        for pair in zip(first, second):
            data_nest.assert_same_structure(*pair)
            yield from zip(*map(data_nest.flatten, pair))

    def assertDatasetProduces(
        self,
        dataset: Dataset,
        expected_output: Sequence[object] | None = None,
        expected_shapes: object = None,
        expected_error: tuple[type[Exception], str | Callable[[Any], bool]] | None = None,
        requires_initialization: bool = False,
        num_test_iterations: int = 1,
        assert_items_equal: bool = False,
        expected_error_iter: int = 1,
    ) -> None:
        """The dataset yields just these elements, or fails within its first `expected_error_iter`.

        `expected_error` is a class with a pattern or a predicate. `assert_items_equal` allows any order.
        """
        if expected_error and expected_output is None:
            with self.assertRaisesWithPredicateMatch(*expected_error):
                get_next = self.getNext(dataset, requires_initialization)
                for _ in range(expected_error_iter):
                    self.evaluate(get_next())
            return
        if expected_error or expected_output is None or num_test_iterations < 1:
            raise AssertionError("Give either expected_output or expected_error, and at least one iteration.")
        if expected_shapes:
            self.assertEqual(expected_shapes, get_output_shapes(dataset))
        for _ in range(num_test_iterations):
            get_next = self.getNext(dataset, requires_initialization)
            found = list(itertools.islice(self._fetched(get_next), len(expected_output) + 1))
            if assert_items_equal:
                self.assertCountEqual(expected_output, found)
            else:
                for pair in self._paired(expected_output, found):
                    self.assertValuesEqual(*pair)
            self.assertEmpty(list(itertools.islice(self._fetched(get_next), 1)), "It went on after its end.")

    def assertDatasetsEqual(self, dataset1: Dataset, dataset2: Dataset) -> None:
        """Two finite datasets yield the same elements. Floats need only be close."""
        self.assertEqual(get_output_types(dataset1), get_output_types(dataset2))
        elements = (list(self._fetched(self.getNext(dataset))) for dataset in (dataset1, dataset2))
        for first, second in self._paired(*elements):
            is_inexact = isinstance(first, np.ndarray | np.generic) and first.dtype.kind in "fc"
            (self.assertAllClose if is_inexact else self.assertValuesEqual)(first, second)

    def structuredElement(
        self,
        element_structure: Sequence[Any] | None,
        shape: Sequence[int] | None = None,
        dtype: DType = dtypes.int64,
    ) -> Nest:
        """Nested tuples, with zeros wherever the structure has None."""
        if element_structure is None:
            return ops.zeros([] if shape is None else shape, dtype)
        return tuple(self.structuredElement(part, shape, dtype) for part in element_structure)

    def structuredDataset(
        self,
        dataset_structure: Sequence[Any] | None,
        shape: Sequence[int] | None = None,
        dtype: DType = dtypes.int64,
    ) -> Dataset:
        """A dataset of one `structuredElement`."""
        return Dataset.from_tensors(self.structuredElement(dataset_structure, shape, dtype))
