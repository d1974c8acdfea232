"""Running a converted model in onnxruntime, and comparing its outputs with the session's."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import onnxruntime

from evergraph import errors
from evergraph.runtime.backends.onnx.samples import Recipe, made_up, recipes
from evergraph.runtime.backends.onnx.translation import Input

Arrays = dict[str, np.ndarray]

# As shares of an output's largest magnitude, or of _SMALLEST_SCALE if that is more.
_TOLERANCE, _HALF_TOLERANCE = 1e-3, 2e-2
_SMALLEST_SCALE = 1e-2
_CHECKS = 2
# The session runs this often to show that an output is random.
_REPEATS = 8
_FATAL_ONLY = 4


class Mismatch(ValueError):
    """The model does not give the session's results."""


class _FailsOnEmpty(Mismatch):
    """onnxruntime raises an error where the session gives an empty output, as for too small an image."""


class Check(NamedTuple):
    largest_difference: float
    # The outputs that were random or empty.
    uncompared: list[str]


@contextlib.contextmanager
def _reporting(doing: str, kind: type[Mismatch] = Mismatch) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # onnxruntime's errors have no base class of their own.
        raise kind(f"onnxruntime cannot {doing} the converted model: {error}") from None


def load(model: bytes | str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _FATAL_ONLY
    with _reporting("load"):
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _as_text(array: np.ndarray) -> np.ndarray:
    if array.dtype != object:
        return array
    items = [item.decode() if isinstance(item, bytes) else item for item in array.flat]
    return np.array(items, object).reshape(array.shape)


def _difference(name: str, got: np.ndarray, wanted: np.ndarray) -> float:
    """The largest difference between two arrays that agree."""
    if got.shape != wanted.shape:
        raise Mismatch(
            f"The converted model gives {name} the shape {got.shape}, and the session {wanted.shape}."
        )
    if wanted.dtype.kind != "f":
        if count := np.count_nonzero(got != _as_text(wanted)):
            raise Mismatch(
                f"The converted model differs from the session in {count} of {name}'s {got.size} values."
            )
        return 0.0
    agrees = (got == wanted) | (np.isnan(got) & np.isnan(wanted))
    largest = float(np.abs(got[~agrees].astype(np.float64) - wanted[~agrees]).max(initial=0))
    scale = float(np.abs(wanted[np.isfinite(wanted)]).max(initial=0))
    tolerance = _HALF_TOLERANCE if wanted.dtype == np.float16 else _TOLERANCE
    if not largest <= tolerance * max(scale, _SMALLEST_SCALE):
        raise Mismatch(
            f"The converted model differs from the session by {largest:.3g} in {name}, whose values reach "
            f"{scale:.3g}."
        )
    return largest


class Comparison:
    def __init__(
        self,
        runtime: onnxruntime.InferenceSession,
        original: Callable[[Arrays], Arrays],
        random: Collection[str],
    ) -> None:
        self._runtime, self._original, self._random = runtime, original, random
        self._generator = np.random.default_rng(0)

    def _varies(self, name: str, feeds: Arrays, first: np.ndarray) -> bool:
        return any(not np.array_equal(self._original(feeds)[name], first) for _ in range(_REPEATS))

    def _on(self, feeds: Arrays) -> Check:
        wanted = self._original(feeds)
        largest, uncompared = 0.0, [name for name, value in wanted.items() if not value.size]
        with _reporting("run", _FailsOnEmpty if uncompared else Mismatch):
            results = self._runtime.run(list(wanted), {name: _as_text(x) for name, x in feeds.items()})
        for (name, value), got in zip(wanted.items(), results):
            try:
                largest = max(largest, _difference(name, got, value))
            except Mismatch:
                if name not in self._random or not self._varies(name, feeds, value):
                    raise
                uncompared.append(name)
        return Check(largest, uncompared)

    def _on_recipe(self, inputs: Mapping[str, Input], given: Arrays, recipe: Recipe, turn: int) -> Check:
        try:
            return self._on(given | made_up(inputs, recipe, turn, self._generator))
        except Mismatch:
            # Rounding can tip a near tie, as in an argmax, but hardly twice.
            return self._on(given | made_up(inputs, recipe, turn, self._generator))

    def run(self, inputs: Mapping[str, Input], given: Arrays) -> Check:
        """Inputs that are not `given` are made up, in the first sizes that the session takes."""
        missing = {name: each for name, each in inputs.items() if name not in given}
        checks, errors_of_session, errors_on_empty = list[Check](), [], []
        for group in recipes(missing):
            for recipe in group * _CHECKS if missing and len(group) == 1 else group:
                try:
                    checks.append(self._on_recipe(missing, given, recipe, len(checks)))
                except errors.OpError as error:
                    errors_of_session.append(error)
                except _FailsOnEmpty as error:
                    errors_on_empty.append(error)
                if len(checks) == _CHECKS:
                    break
            if checks:
                uncompared = [name for name in checks[0].uncompared if name in checks[-1].uncompared]
                if uncompared and errors_on_empty:
                    break
                return Check(max(check.largest_difference for check in checks), uncompared)
        if errors_on_empty or not missing:
            raise (errors_on_empty or errors_of_session)[0]
        raise ValueError(
            f"The conversion cannot be checked, because the session takes no values that were made up "
            f"for {', '.join(missing)}. Give samples of them, or leave the check out. The first error was:\n"
            + errors_of_session[0].message.partition("\n")[0]
        )
