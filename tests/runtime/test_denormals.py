import subprocess
import sys

# Folding `fill` is a parallel kernel outside any run, and the first that could start the workers.
PROGRAM = """
import numpy as np, torch
from evergraph import tf
torch.set_num_threads(2)
x = tf.placeholder(tf.float32)
product = tf.Session().run(x * tf.fill([1 << 16], 1e-20), {x: np.full([8, 1 << 16], 1e-20)})
print(np.count_nonzero(product), np.float32(1e-20) * np.float32(1e-20) > 0)
"""


def test_every_worker_flushes_denormals_and_numpy_does_not():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True)

    assert done.stdout.split() == ["0", "True"]
