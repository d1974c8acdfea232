"""What the sweep and the conformance cases share: the recording format, and comparing numbers in text."""

import math
import re
import sys

FLOAT = re.compile(r"(?<![\w/:.])(-?(?:\d+\.\d*(?:e[-+]?\d+)?|\d+e[-+]?\d+))")


def read_sections(path):
    """The text under each `=== name` line of a recording; nothing if there is no recording yet."""
    if not path.exists():
        return {}
    parts = re.split(r"^=== (.+)\n", path.read_text(encoding="utf-8"), flags=re.M)
    return dict(zip(parts[1::2], parts[2::2]))


def write_sections(path, sections, order):
    text = "".join(f"=== {name}\n{sections[name]}" for name in order if name in sections)
    path.write_text(text, encoding="utf-8")


def same_text(got, want, relative, absolute):
    """Whether two lines are equal, apart from small differences in their floats."""
    got, want = FLOAT.split(got), FLOAT.split(want)
    return got[::2] == want[::2] and all(
        math.isclose(float(a), float(b), rel_tol=relative, abs_tol=absolute)
        for a, b in zip(got[1::2], want[1::2])
    )


def load_reference():
    """Import TensorFlow, and make sure that it is the real 1.15.5."""
    import tensorflow as tf

    if tf.__version__ != "1.15.5" or "evergraph" in sys.modules:
        sys.exit("Recordings come from TensorFlow 1.15.5 only: run this with $TF1_PYTHON.")
    tf.logging.set_verbosity(tf.logging.ERROR)
    return tf
