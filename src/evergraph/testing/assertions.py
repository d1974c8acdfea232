"""The assertions of `tf.test.TestCase`. Wherever they take an array, a tensor does as well."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from absl.testing import absltest
from google.protobuf import text_format  # Unlike `str`, it gives a map's entries in one order.

from evergraph import errors
from evergraph.graph import DeviceSpec, Tensor, TensorShape, is_tensor, nest
from evergraph.platform.version import GRAPH_DEF_VERSION, GRAPH_DEF_VERSION_MIN_CONSUMER

# Test runners end a failure's traceback at the line that called into such a module.
__unittest = True

_MOST_SHOWN = 6
_Expectation = str | Callable[[Any], bool]


def _numeric(array: np.ndarray) -> np.ndarray:
    return array.astype(np.float32) if array.dtype.name == "bfloat16" else array


def _is_nested_unevenly(value: Any) -> bool:
    """Whether a sequence has to be compared part by part, because it makes no array of numbers."""
    try:
        return isinstance(value, list | tuple) and np.asarray(value).dtype == object
    except ValueError:
        return True


class Assertions(absltest.TestCase):
    """Comparisons of arrays, messages and errors, on top of absl's."""

    evaluate: Callable[[Any], Any]

    # Python 3.12 dropped the old spellings.
    assertEquals = absltest.TestCase.assertEqual
    assertNotEquals = absltest.TestCase.assertNotEqual
    assertItemsEqual = absltest.TestCase.assertCountEqual
    assertRaisesRegexp = absltest.TestCase.assertRaisesRegex
    assertRegexpMatches = absltest.TestCase.assertRegex

    def assertAlmostEqual(self, first: Any, second: Any, *args: Any, **kwargs: Any) -> None:
        """Subtracts a float32 and a Python float in float64, as NumPy did. Today it would use float32."""
        first, second = (float(x) if isinstance(x, np.floating) else x for x in (first, second))
        super().assertAlmostEqual(first, second, *args, **kwargs)

    assertAlmostEquals = assertAlmostEqual

    def _evaluated(self, value: Any) -> Any:
        leaves = nest.flatten(value)
        if not any(map(is_tensor, leaves)):
            return value
        leaves = [leaf.numpy() if getattr(leaf, "is_eager", False) else leaf for leaf in leaves]
        tensors = [leaf for leaf in leaves if is_tensor(leaf)]
        fetched = iter(self.evaluate(tensors) if tensors else ())
        return nest.pack_sequence_as(value, [next(fetched) if is_tensor(leaf) else leaf for leaf in leaves])

    def _GetNdArray(self, value: Any) -> np.ndarray:
        """Libraries call this in their tests. Rows of unequal length stay objects, as in NumPy 1.18."""
        if hasattr(value, "row_splits"):
            value = (self.evaluate(value) if hasattr(value, "to_tensor") else value).to_list()
        if isinstance(value, TensorShape) and value.ndims is None:
            return np.asarray(None)
        value = self._evaluated(value)
        try:
            return np.asarray(value)
        except ValueError:
            return np.fromiter(value, object)

    def _require_all(self, holds: Any, claim: str, *arrays: np.ndarray, msg: str | None = None) -> None:
        """Fail with the first few places where `holds` is false, and the arrays' elements there."""
        places = [tuple(place) for place in np.argwhere(np.logical_not(holds)).tolist()]
        if places:
            lines = [f"{len(places)} of {np.size(holds)} elements are not {claim}. {msg or ''}".rstrip()]
            for place in places[:_MOST_SHOWN]:
                lines.append(f"  at {list(place)}: " + " and ".join(str(array[place]) for array in arrays))
            self.fail("\n".join(lines))

    def _same_shaped(self, a: Any, b: Any, msg: str | None) -> tuple[np.ndarray, np.ndarray]:
        a, b = _numeric(self._GetNdArray(a)), _numeric(self._GetNdArray(b))
        if a.shape != b.shape:
            self.fail(f"Shape mismatch: expected {a.shape}, got {b.shape}. {msg or ''}".rstrip())
        return a, b

    def _compare_closely(self, a: Any, b: Any, rtol: float, atol: float, msg: str) -> None:
        a, b = (value._asdict() if hasattr(value, "_asdict") else value for value in (a, b))
        if isinstance(a, Mapping) != isinstance(b, Mapping):
            raise ValueError(f"Can't compare dict to non-dict: {a!r} and {b!r}. {msg}")
        if isinstance(a, Mapping):
            self.assertCountEqual(a, b, f"mismatched keys. {msg}")
            for key in a:
                self._compare_closely(a[key], b[key], rtol, atol, f"{msg}[{key!r}]")
        elif _is_nested_unevenly(a) or _is_nested_unevenly(b):
            self.assertEqual(len(a), len(b), f"mismatched lengths. {msg}")
            for i, (left, right) in enumerate(zip(a, b)):
                self._compare_closely(left, right, rtol, atol, f"{msg}[{i}]")
        else:
            a, b = self._same_shaped(a, b, msg)
            is_close = np.isclose(a, b, rtol, atol, equal_nan=True)
            self._require_all(
                is_close, "close", a, b, msg=f"Not equal to tolerance rtol={rtol:g}, atol={atol:g}. {msg}"
            )

    def assertAllClose(
        self, a: Any, b: Any, rtol: float = 1e-6, atol: float = 1e-6, msg: str | None = None
    ) -> None:
        """Two arrays, or nests of them, have the same shapes and nearly the same values."""
        self._compare_closely(self._evaluated(a), self._evaluated(b), rtol, atol, msg or "")

    def assertAllCloseAccordingToType(
        self,
        a: Any,
        b: Any,
        rtol: float = 1e-6,
        atol: float = 1e-6,
        float_rtol: float = 1e-6,
        float_atol: float = 1e-6,
        half_rtol: float = 1e-3,
        half_atol: float = 1e-3,
        bfloat16_rtol: float = 1e-2,
        bfloat16_atol: float = 1e-2,
        msg: str | None = None,
    ) -> None:
        """`assertAllClose`, loosened to suit the coarser of the two dtypes."""
        a, b = self._GetNdArray(a), self._GetNdArray(b)
        tolerances = {
            "float32": (float_rtol, float_atol),
            "complex64": (float_rtol, float_atol),
            "float16": (half_rtol, half_atol),
            "bfloat16": (bfloat16_rtol, bfloat16_atol),
        }
        rtols, atols = zip((rtol, atol), *(tolerances.get(x.dtype.name, (0, 0)) for x in (a, b)))
        self.assertAllClose(a, b, max(rtols), max(atols), msg)

    def assertNotAllClose(self, a: Any, b: Any, **kwargs: Any) -> None:
        with super().assertRaises(AssertionError, msg="The two values are close at all elements"):
            self.assertAllClose(a, b, **kwargs)

    def assertAllEqual(self, a: Any, b: Any, msg: str | None = None) -> None:
        """Two arrays have the same shape and values. NaN equals NaN."""
        a, b = self._same_shaped(a, b, msg)
        are_nan = a.dtype.kind in "fc" and b.dtype.kind in "fc" and np.isnan(a) & np.isnan(b)
        self._require_all((a == b) | are_nan, "equal", a, b, msg=f"Arrays are not equal. {msg or ''}")

    def assertNotAllEqual(self, a: Any, b: Any, msg: str | None = None) -> None:
        with super().assertRaises(AssertionError, msg=msg or "The two values are equal at all elements"):
            self.assertAllEqual(a, b)

    def assertAllGreater(self, a: Any, comparison_target: Any) -> None:
        self.assertGreater(self._GetNdArray(a).min(), comparison_target)

    def assertAllGreaterEqual(self, a: Any, comparison_target: Any) -> None:
        self.assertGreaterEqual(self._GetNdArray(a).min(), comparison_target)

    def assertAllLess(self, a: Any, comparison_target: Any) -> None:
        self.assertLess(self._GetNdArray(a).max(), comparison_target)

    def assertAllLessEqual(self, a: Any, comparison_target: Any) -> None:
        self.assertLessEqual(self._GetNdArray(a).max(), comparison_target)

    def assertAllInRange(
        self,
        target: Any,
        lower_bound: float,
        upper_bound: float,
        open_lower_bound: bool = False,
        open_upper_bound: bool = False,
    ) -> None:
        target = self._GetNdArray(target)
        above = target > lower_bound if open_lower_bound else target >= lower_bound
        below = target < upper_bound if open_upper_bound else target <= upper_bound
        self._require_all(above & below, f"in the range from {lower_bound} to {upper_bound}", target)

    def assertAllInSet(self, target: Any, expected_set: Iterable[Any]) -> None:
        target, expected = self._GetNdArray(target), list(expected_set)
        self._require_all(np.isin(target, expected), f"in the set {expected}", target)

    def assertNear(self, f1: float, f2: float, err: float, msg: str | None = None) -> None:
        self.assertTrue(f1 == f2 or abs(f1 - f2) <= err, f"{f1} != {f2} +/- {err}. {msg or ''}")

    def assertArrayNear(self, farray1: Any, farray2: Any, err: float, msg: str | None = None) -> None:
        self.assertEqual(len(farray1), len(farray2), msg)
        for f1, f2 in zip(farray1, farray2):
            self.assertNear(float(f1), float(f2), err, msg)

    def assertNDArrayNear(self, ndarray1: Any, ndarray2: Any, err: float, msg: str | None = None) -> None:
        """The Euclidean distance between two arrays is less than `err`."""
        self.assertLess(np.linalg.norm(ndarray1 - ndarray2), err, msg)

    def assertDTypeEqual(self, target: Any, expected_dtype: Any) -> None:
        self.assertEqual(self._GetNdArray(target).dtype, expected_dtype)

    def assertShapeEqual(self, np_array: Any, tf_tensor: Tensor, msg: str | None = None) -> None:
        """An array's shape is a tensor's static shape."""
        if not isinstance(np_array, np.ndarray | np.generic):
            raise TypeError(f"np_array must be a Numpy ndarray or Numpy scalar, got {np_array!r}")
        if not isinstance(tf_tensor, Tensor):
            raise TypeError(f"tf_tensor must be a Tensor, got {tf_tensor!r}")
        self.assertEqual(np_array.shape, tf_tensor.dims, msg)

    def assertDeviceEqual(self, device1: Any, device2: Any, msg: str | None = None) -> None:
        """Two spellings name the same device."""
        specs = (
            d if isinstance(d, DeviceSpec) else DeviceSpec.from_string(d or "") for d in (device1, device2)
        )
        self.assertEqual(*(spec.to_string() for spec in specs), msg)

    def assertProtoEquals(
        self, expected_message_maybe_ascii: Any, message: Any, msg: str | None = None
    ) -> None:
        """A protocol buffer equals another, which may be given in the text format."""
        expected = expected_message_maybe_ascii
        if isinstance(expected, str):
            expected = text_format.Merge(expected, type(message)())
        self.assertIsInstance(expected, type(message), msg)
        self.assertMultiLineEqual(*map(text_format.MessageToString, (expected, message)), msg)

    def assertProtoEqualsVersion(
        self,
        expected: str,
        actual: Any,
        producer: int = GRAPH_DEF_VERSION,
        min_consumer: int = GRAPH_DEF_VERSION_MIN_CONSUMER,
        msg: str | None = None,
    ) -> None:
        """`assertProtoEquals` for the text of a GraphDef that leaves out its versions."""
        versions = f"versions {{ producer: {producer} min_consumer: {min_consumer} }}\n"
        self.assertProtoEquals(versions + expected, actual, msg)

    @contextlib.contextmanager
    def assertRaisesWithPredicateMatch(
        self, exception_type: type[Exception], expected_err_re_or_predicate: _Expectation
    ) -> Iterator[None]:
        """The block raises such an error, and a pattern is found in it or a predicate accepts it."""
        # Some libraries' tests give `assertRaises` another meaning.
        with super().assertRaises(exception_type) as caught:
            yield
        expected, error = expected_err_re_or_predicate, caught.exception
        matches = expected(error) if callable(expected) else re.search(expected, str(error))
        self.assertTrue(matches, f"{str(error)!r} does not match {expected!r}")

    def assertRaisesOpError(
        self, expected_err_re_or_predicate: _Expectation
    ) -> contextlib.AbstractContextManager[None]:
        return self.assertRaisesWithPredicateMatch(errors.OpError, expected_err_re_or_predicate)


def assert_equal_graph_def(
    actual: Any, expected: Any, checkpoint_v2: bool = False, hash_table_shared_name: bool = False
) -> None:
    """Two GraphDefs have the same nodes, in any order and whatever their versions.

    The two switches ignore the random parts of a sharded Saver's paths and of tables' shared names.
    """
    random_parts = [r"(?<=_temp_)[0-9a-f]{32}"] * checkpoint_v2
    random_parts += [r"(?<=hash_table_)[0-9a-f-]{36}"] * hash_table_shared_name

    def listing(graph_def: Any) -> str:
        if not hasattr(graph_def, "node"):
            raise TypeError(f"Expected tf.GraphDef, got {type(graph_def).__name__}")
        text = "".join(sorted(map(text_format.MessageToString, graph_def.node)))
        return re.sub("|".join(random_parts), "", text)

    absltest.TestCase().assertMultiLineEqual(listing(actual), listing(expected))
