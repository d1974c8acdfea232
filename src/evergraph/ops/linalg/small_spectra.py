"""Eigenvectors and singular vectors of small matrices, with the signs that TensorFlow gives them.

A vector's sign, and the basis for a repeated value, follow from the algorithm. LAPACK's differ from
TensorFlow's, so these are the latter: shifted QR steps, and two-sided Jacobi rotations (Golub and Van Loan,
sections 8.3 and 8.6). Each works on a stack of matrices at once.
"""

from __future__ import annotations

import itertools

import numpy as np

from evergraph.ops.core import require

# From this size on TensorFlow's SVD is another algorithm, and rotations in Python take too long.
SMALL = 16
_MOST_SWEEPS = 30


def _rotations(x: np.ndarray, y: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Rotations whose cosine and sine are as `x` to `y`, and identities where none is wanted."""
    wanted = wanted & ((x != 0) | (y != 0))
    x, y = np.where(wanted, x, 1), y * wanted
    return (np.array([[x, y], [-y, x]]) / np.hypot(x, y)).transpose(2, 0, 1)


def _scaled(matrices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The matrices in double precision with a largest entry of one, and what each was divided by."""
    scales = np.abs(matrices).max((1, 2)).astype(np.float64)
    scales[scales == 0] = 1
    return matrices / scales[:, None, None], scales[:, None]


def _identities(like: np.ndarray) -> np.ndarray:
    return np.tile(np.eye(like.shape[-1], dtype=like.dtype), (len(like), 1, 1))


def _hermitian(lower: np.ndarray) -> np.ndarray:
    below = np.tril(lower, -1)
    return below + below.conj().swapaxes(1, 2) + lower.real * _identities(lower)


def _in_order(vectors: np.ndarray, order: np.ndarray) -> np.ndarray:
    return np.take_along_axis(vectors, order[:, None], 2)


def _selection_order(keys: np.ndarray) -> np.ndarray:
    """The order of a selection sort, whose swaps decide among equal keys."""
    order, each = np.tile(np.arange(keys.shape[1]), (len(keys), 1)), np.arange(len(keys))
    for place in range(keys.shape[1] - 1):
        least = place + np.take_along_axis(keys, order[:, place:], 1).argmin(1)
        order[each, place], order[each, least] = order[each, least], order[each, place]
    return order


def _tridiagonal(a: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A real tridiagonal `t` and a unitary `q` with `a == q @ t @ adjoint(q)`."""
    q = _identities(a)
    for below in range(1, a.shape[-1]):
        reflection = np.linalg.qr(a[:, below:, below - 1 : below], "complete")[0]
        a[:, below:] = reflection.conj().swapaxes(1, 2) @ a[:, below:]
        a[:, :, below:] = a[:, :, below:] @ reflection
        q[:, :, below:] = q[:, :, below:] @ reflection
    return a.real.copy(), q


def _qr_step(t: np.ndarray, q: np.ndarray, links: np.ndarray) -> None:
    """One step with Wilkinson's shift on the last unbroken block. `links` is the nonzero subdiagonal."""
    each, places = np.arange(len(t)), np.arange(links.shape[1])
    end = np.where(links, places + 1, 0).max(1)
    start = np.where(~links & (places < end[:, None]), places + 1, 0).max(1)
    half_gap, link = (t[each, end - 1, end - 1] - t[each, end, end]) / 2, t[each, end, end - 1]
    radius = np.where(end > 0, np.hypot(half_gap, link), np.inf)
    shift = t[each, end, end] - np.where(end > 0, link**2, 0) / (
        half_gap + np.where(half_gap < 0, -radius, radius)
    )
    for k in range(start.min(), end.max()):
        pair = slice(k, k + 2)
        x = np.where(start == k, t[:, k, k] - shift, t[:, k, k - 1])
        z = np.where(start == k, t[:, k + 1, k], t[:, k + 1, k - 1])
        rotation = _rotations(x, -z, (start <= k) & (k < end))
        t[:, pair] = rotation.swapaxes(1, 2) @ t[:, pair]
        t[:, :, pair] = t[:, :, pair] @ rotation
        q[:, :, pair] = q[:, :, pair] @ rotation


def eigh(matrices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ascending eigenvalues and their vectors, from the lower triangles."""
    a, scales = _scaled(_hermitian(matrices))
    t, q = _tridiagonal(a)
    diagonal, subdiagonal = t.diagonal(0, 1, 2), t.diagonal(-1, 1, 2)
    # A step flips signs, so the count of steps matters, and with it the input's precision.
    limits = np.finfo(matrices.dtype)
    links = np.ones(subdiagonal.shape, bool)
    for step in itertools.count():
        sizes = np.abs(diagonal[:, 1:]) + np.abs(diagonal[:, :-1])
        links &= np.abs(subdiagonal) > np.maximum(2 * limits.eps * sizes, limits.tiny)
        if not links.any():
            break
        require(step < _MOST_SWEEPS * t.shape[-1], "Self-adjoint eigen decomposition was not successful.")
        # This clears what rounding left beside the band, and the links that have just broken.
        t[:, 1:, :-1] *= np.eye(len(links.T), k=1) + np.eye(len(links.T)) * links[:, None]
        t[:] = _hermitian(t)
        _qr_step(t, q, links)
    order = _selection_order(diagonal)
    return np.take_along_axis(diagonal, order, 1) * scales, _in_order(q, order)


def _jacobi(a: np.ndarray, precision: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The SVD of real square matrices. Each rotation makes a block of 2 by 2 symmetric, then diagonal."""
    u, v, diagonal = _identities(a), _identities(a), a.diagonal(0, 1, 2)
    for _ in range(_MOST_SWEEPS):
        settled = True
        for p, q in zip(*np.tril_indices(a.shape[-1], -1)):
            pair = slice(p, q - 1 if q else None, q - p)
            (w, x), (y, z) = a[:, pair, pair].transpose(1, 2, 0)
            busy = np.maximum(np.abs(x), np.abs(y)) > precision * np.abs(diagonal).max(1)
            if not busy.any():
                continue
            settled = False
            to_symmetric = _rotations(np.where(y < x, -1, 1) * (w + z), np.abs(y - x), busy & (y != x))
            (w, x), (_, z) = (to_symmetric @ a[:, pair, pair]).transpose(1, 2, 0)
            right = _rotations(np.abs(w - z) + np.hypot(w - z, 2 * x), np.where(w > z, -2, 2) * x, busy)
            left = to_symmetric.swapaxes(1, 2) @ right
            a[:, pair] = left.swapaxes(1, 2) @ a[:, pair]
            for matrix, rotation in (a, right), (u, left), (v, right):
                matrix[:, :, pair] = matrix[:, :, pair] @ rotation
        if settled:
            break
    order = _selection_order(-np.abs(diagonal))
    u *= np.where(diagonal < 0, -1, 1)[:, None]
    return np.take_along_axis(np.abs(diagonal), order, 1), _in_order(u, order), _in_order(v, order)


def svd(matrices: np.ndarray, full: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Descending singular values of real matrices, and the left and right vectors."""
    a, scales = _scaled(matrices)
    precision, (_, rows, columns) = 2 * float(np.finfo(matrices.dtype).eps), a.shape
    if rows == columns:
        s, u, v = _jacobi(a, precision)
        return s * scales, u, v
    from scipy import linalg

    # A QR factorization with pivoting leaves a square matrix.
    is_tall, count = rows > columns, min(rows, columns)
    tall, mode = a if is_tall else a.swapaxes(1, 2), "full" if full else "economic"
    q, r, pivots = map(np.array, zip(*(linalg.qr(matrix, mode=mode, pivoting=True) for matrix in tall)))
    s, u, v = _jacobi(r[:, :count] if is_tall else r[:, :count].swapaxes(1, 2), precision)
    long, short = (u, v) if is_tall else (v, u)
    q[:, :, :count] = q[:, :, :count] @ long
    short = np.take_along_axis(short, pivots.argsort(1)[:, :, None], 1)
    return (s * scales, q, short) if is_tall else (s * scales, short, q)
