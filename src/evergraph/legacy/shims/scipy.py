"""What SciPy has removed or changed, but for its pictures."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evergraph.legacy.shims.reporting import removed

A = property(lambda matrix: matrix.toarray())
H = property(lambda matrix: matrix.conjugate().transpose())


def simps(
    y: ArrayLike, x: ArrayLike | None = None, dx: float = 1.0, axis: int = -1, even: str = "avg"
) -> Any:
    """Of an even number of samples, the first or last interval is a trapezoid. Today it is a parabola."""
    from scipy.integrate import simpson, trapezoid

    values = np.moveaxis(np.asarray(y), axis, -1)
    places = np.arange(values.shape[-1]) * dx if x is None else np.asarray(x)
    places = np.moveaxis(places, axis, -1) if places.ndim > 1 else places
    if values.shape[-1] % 2:
        return simpson(values, x=places)
    first, last = (slice(None, -1), slice(-2, None)), (slice(1, None), slice(None, 2))
    ways = {"avg": [first, last], "first": [first], "last": [last]}
    if even not in ways:
        raise ValueError(f"Parameter 'even' must be 'avg', 'last', or 'first', not {even!r}.")
    areas = [
        simpson(values[..., most], x=places[..., most]) + trapezoid(values[..., end], places[..., end])
        for most, end in ways[even]
    ]
    return sum(areas) / len(areas)


def spline(xk: ArrayLike, yk: ArrayLike, xnew: ArrayLike, order: int = 3) -> np.ndarray:
    """Of the splines through the points, the one whose highest derivative jumps least at them."""
    from scipy.interpolate import BSpline
    from scipy.linalg import null_space

    xk, yk = np.asarray(xk, float), np.asarray(yk, float)
    # The knots are mirrored at both ends.
    knots = np.r_[2 * xk[0] - xk[order - 1 : 0 : -1], xk, 2 * xk[-1] - xk[-2 : -order - 1 : -1]]
    knots = np.r_[knots[0] - 1, knots, knots[-1] + 1]
    basis = BSpline(knots, np.eye(len(xk) + order - 1), order)
    jumps = np.diff(basis((xk[1:] + xk[:-1]) / 2, order), axis=0)
    weights, freedom = np.linalg.pinv(basis(xk)) @ yk, null_space(basis(xk))
    weights -= freedom @ np.linalg.lstsq(jumps @ freedom, jumps @ weights, rcond=None)[0]
    values = basis(xnew) @ weights
    values[(np.asarray(xnew) < xk[0]) | (np.asarray(xnew) > xk[-1])] = 0
    return values


def interp2d(current: Callable[..., object], *args: Any, **options: Any) -> object:
    try:
        return current(*args, **options)
    except NotImplementedError:
        removed("scipy.interpolate.interp2d", "RectBivariateSpline")
    return _over_grid(*args, **options)


def _over_grid(
    x: ArrayLike, y: ArrayLike, z: ArrayLike, kind: str = "linear", copy: bool = True
) -> Callable[[ArrayLike, ArrayLike], np.ndarray]:
    """Over a grid, with a row of `z` for each `y`. Outside, the nearest value holds."""
    from scipy.interpolate import RectBivariateSpline

    x, y = np.ravel(x), np.ravel(y)
    if np.size(z) != len(x) * len(y):
        raise NotImplementedError("evergraph has interp2d only for grids. Use scipy.interpolate.bisplrep.")
    degree, columns, rows = {"linear": 1, "cubic": 3, "quintic": 5}[kind], np.argsort(x), np.argsort(y)
    grid = np.reshape(z, (len(y), len(x)))[np.ix_(rows, columns)]
    surface = RectBivariateSpline(y[rows], x[columns], grid, kx=degree, ky=degree)

    def at(x: ArrayLike, y: ArrayLike) -> np.ndarray:
        values = surface(np.sort(np.atleast_1d(y)), np.sort(np.atleast_1d(x)))
        return values[0] if len(values) == 1 else values

    return at


def mode(current: Callable[..., Any], a: ArrayLike, axis: int | None = 0, *args: Any, **options: Any) -> Any:
    """The reduced axis stayed, so programs take `mode(x)[0][0]`."""
    if axis is None and "keepdims" not in options:
        a, axis = np.ravel(a), 0
    return current(a, axis, *args, **{"keepdims": True, **options})


def itemfreq(a: ArrayLike) -> np.ndarray:
    return np.column_stack(np.unique(a, return_counts=True))


def with_vectors(current: Callable[..., float], u: ArrayLike, v: ArrayLike, *args: Any) -> float:
    """A distance took rows, columns and scalars as vectors."""
    return current(np.atleast_1d(np.squeeze(u)), np.atleast_1d(np.squeeze(v)), *args)


def solve(current: Callable[..., Any], *args: object, sym_pos: bool | None = None, **options: object) -> Any:
    if sym_pos is None:
        return NotImplemented
    return current(*args, assume_a="pos" if sym_pos else "gen", **options)


def signaltonoise(a: ArrayLike, axis: int | None = 0, ddof: int = 0) -> np.ndarray:
    mean, spread = np.mean(np.asarray(a), axis), np.std(np.asarray(a), axis, ddof=ddof)
    return np.divide(mean, spread, out=np.zeros(np.shape(mean)), where=spread != 0)


def fft(current: object, *args: Any, **options: Any) -> np.ndarray:
    """Until 1.4, `scipy.fft` was NumPy's function and no module."""
    return np.fft.fft(*args, **options)


def mode_of_text(
    current: Callable[..., Any], a: ArrayLike, axis: int | None = 0, **options: object
) -> object:
    """It took labels of any type, and gave the smallest of the most frequent."""
    if (values := np.asarray(a)).dtype.kind not in "OSU":
        return NotImplemented
    labels, codes = np.unique(values, return_inverse=True)
    found = current(codes.reshape(values.shape), axis, **options)
    return type(found)(labels[found.mode], found.count)


def update_entries(matrix: Any, data: Any) -> None:
    for place, value in dict(data).items():
        matrix[place] = value
