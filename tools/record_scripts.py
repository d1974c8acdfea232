"""Record what `tf.strings.unicode_script` gives for every code point. Run it with TensorFlow 1.15.5."""

from pathlib import Path

import numpy as np
import tensorflow as tf

TARGET = Path(__file__).resolve().parents[1] / "src/evergraph/ops/strings/scripts.tsv"
FIRST_INVALID = 0x110000

if __name__ == "__main__":
    scripts = tf.Session().run(tf.strings.unicode_script(np.arange(FIRST_INVALID + 1, dtype=np.int32)))
    starts = np.flatnonzero(np.diff(scripts, prepend=-2))
    np.savetxt(str(TARGET), np.column_stack([starts, scripts[starts]]), "%d", "\t")
