import numpy as np
import pytest
import tensorflow as tf


def awkward_matrices(rows, columns, dtype):
    """Small integers, which give repeated and zero values, at scales from tiny to huge."""
    random = np.random.RandomState(0)
    entries = random.randint(-1, 2, (200, rows, columns)) * (random.rand(200, 1, columns) < 0.8)
    scales = 10.0 ** random.randint(-25, 25, (200, 1, 1))
    return (entries * scales).astype(dtype), scales


def assert_orthonormal(vectors):
    products = vectors.swapaxes(1, 2) @ vectors
    np.testing.assert_allclose(products - np.eye(vectors.shape[-1]), 0, atol=1e-5)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("side", [2, 4, 15])
def test_eigenvectors_rebuild_awkward_matrices(session, side, dtype):
    x, scales = awkward_matrices(side, side, dtype)
    x = x + x.swapaxes(1, 2)

    values, vectors = session.run(tf.linalg.eigh(x))

    assert_orthonormal(vectors)
    assert (np.diff(values) >= 0).all()
    rebuilt = vectors * values[:, None] @ vectors.swapaxes(1, 2)
    np.testing.assert_allclose(rebuilt / scales, x / scales, atol=100 * np.finfo(dtype).eps * side)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("shape", [(2, 2), (3, 5), (20, 4), (15, 15)])
def test_singular_vectors_rebuild_awkward_matrices(session, shape, dtype):
    x, scales = awkward_matrices(*shape, dtype)

    s, u, v = session.run(tf.linalg.svd(x))

    assert_orthonormal(u)
    assert_orthonormal(v)
    assert (np.diff(s) <= 0).all()
    rebuilt = u * s[:, None] @ v.swapaxes(1, 2)
    np.testing.assert_allclose(rebuilt / scales, x / scales, atol=100 * np.finfo(dtype).eps * max(shape))
