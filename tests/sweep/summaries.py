"""A short line of text for an array, and how closely two such lines must agree."""

import zlib

import numpy as np

from tests.recordings import same_text

LONGEST_IN_FULL = 6
TOLERANCES = {"float16": 2e-2, "float32": 1e-4, "complex64": 1e-4, "float64": 1e-7, "complex128": 1e-7}


def digest(text):
    return f"#{zlib.crc32(text.encode()):08x}"


def shape_text(sizes):
    return "?" if sizes is None else "[" + ",".join("?" if n is None else str(n) for n in sizes) + "]"


def _floats_text(flat, digits):
    if flat.size > LONGEST_IN_FULL:
        finite = np.isfinite(flat)
        # arcsinh keeps large elements from hiding errors in small ones.
        tamed = np.arcsinh(np.where(finite, flat, 0))
        random = np.random.RandomState(0)
        weights = random.uniform(0.5, 1.5, (3, flat.size)) * random.choice([-1, 1], (3, flat.size))
        mixed = _floats_text(np.append(flat[:1], weights @ tamed / np.sqrt(flat.size)), digits)
        others = repr([(int(i), str(flat[i])) for i in np.flatnonzero(~finite)])
        return "~ " + mixed + ("" if finite.all() else " nonfinite" + digest(others))
    return " ".join(repr(float(f"{x:.{digits}g}") + 0.0) for x in flat)


def summarize(value):
    """The shape and the elements. Longer floats give `~`, the first, and three random projections."""
    array = np.asarray(value, object if isinstance(value, bytes) else None)
    flat = array.ravel()
    if array.dtype.kind in "biuSO":
        text = ascii(flat.tolist()).replace(", ", ",")
        if len(text) > 40 or "|" in text or "." in text:
            text = digest(text)
    else:
        digits = 9 if array.dtype.name in ("float64", "complex128") else 6
        if array.dtype.kind == "c":
            flat = np.stack([flat.real, flat.imag], -1).ravel()
        text = _floats_text(flat.astype(np.float64), digits)
    dtype = "string" if array.dtype.kind in "SO" else array.dtype.name
    return f"{dtype}{shape_text(array.shape)} {text}".rstrip()


def agree(got, want, label, tolerance):
    """Compare at the precision of the coarsest dtype involved, or at the row's if that is looser."""
    involved = [limit for name, limit in TOLERANCES.items() if name in label or name in want]
    limit = max(involved + [tolerance or 0])
    return same_text(got, want, limit, limit)
