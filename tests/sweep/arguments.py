"""The arguments of a row: arrays drawn from a domain, the same on every Python and NumPy."""

import numpy as np

DTYPE = object()  # Stands for the dtype being swept.
WORDS = [b"", b"a", b"tensor", b"Two words", b" padded ", b"12", "caf\u00e9".encode(), b"a,b,,c"]


class Array:
    """An array argument. `draw(random, dtype_name)` makes it; without a dtype it takes the swept one."""

    def __init__(self, draw, dtype=None, fed=True):
        self.draw, self.dtype, self.fed = draw, dtype, fed

    def make(self, seed, swept):
        name = getattr(self.dtype, "name", self.dtype) or swept
        drawn = self.draw(np.random.RandomState(seed), name)
        return np.array(drawn, object) if name == "string" else np.array(drawn).astype(name)


def _numbers(draw_reals, draw_integers, shape, dtype):
    def draw(random, name):
        if name == "string":
            return np.array(WORDS, object)[random.randint(len(WORDS), size=shape)]
        if name == "bool":
            return random.uniform(size=shape) < 0.5
        if "int" in name:
            integers = draw_integers(random)
            return np.abs(integers) if name.startswith("u") else integers
        real = draw_reals(random)
        return real + 1j * draw_reals(random) if name.startswith("complex") else real

    return Array(draw, dtype)


def normal(shape, dtype=None):
    """Standard normal floats, or integers from -9 to 9. This is what a bare shape means."""
    return _numbers(lambda r: r.standard_normal(shape), lambda r: r.randint(-9, 10, shape), shape, dtype)


def between(low, high, shape, dtype=None):
    """Uniform values in [low, high)."""
    whole = int(np.ceil(low)), max(int(np.ceil(high)), int(np.ceil(low)) + 1)
    return _numbers(lambda r: r.uniform(low, high, shape), lambda r: r.randint(*whole, shape), shape, dtype)


def positive(shape, dtype=None):
    return between(0.5, 4, shape, dtype)


def unit(shape, dtype=None):
    """Well inside (0, 1)."""
    return between(0.05, 0.95, shape, dtype)


def nonzero(shape, dtype=None):
    """Either sign, and at least a half from zero: divisors."""

    def signs(random):
        return random.choice([-1, 1], shape or None)

    return _numbers(
        lambda r: r.uniform(0.5, 4, shape) * signs(r),
        lambda r: r.randint(1, 6, shape) * signs(r),
        shape,
        dtype,
    )


def indices(shape, limit, dtype="int32"):
    """Integers in [0, limit)."""
    return between(0, limit, shape, dtype)


def booleans(shape):
    return normal(shape, "bool")


def strings(shape):
    return normal(shape, "string")


def spd(shape, dtype=None):
    """Well-conditioned symmetric (or Hermitian) positive definite matrices."""

    def draw(random, name):
        root = normal(shape).draw(random, name)
        return root @ np.conj(np.swapaxes(root, -1, -2)) / max(shape[-1], 1) + np.eye(shape[-1])

    return Array(draw, dtype)


def given(value, dtype=None):
    """A fixed value that is fed. A NumPy array keeps its dtype, and text is always a string."""
    kind = np.asarray(value).dtype.kind
    if kind in "SUO":
        encode = np.frompyfunc(lambda item: item.encode() if isinstance(item, str) else item, 1, 1)
        return Array(lambda random, name: encode(np.array(value, object)), "string")
    if dtype is None and isinstance(value, (np.ndarray, np.generic)):
        dtype = value.dtype
    return Array(lambda random, name: value, dtype)


class Literal:
    def __init__(self, value):
        self.value = value


def const(value):
    """An argument that is not fed: a drawn array arrives as a NumPy array, anything else as it is."""
    return Array(value.draw, value.dtype, fed=False) if isinstance(value, Array) else Literal(value)
