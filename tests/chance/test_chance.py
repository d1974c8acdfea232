import os
import subprocess
import sys

import pytest

from tests.chance.sitecustomize import seed_this_process
from tests.processes import PROCESSES

LIGHT = "import random, secrets; drawn = [random.random(), secrets.randbits(64)]"
FULL = f"""{LIGHT}
import numpy as np, tensorflow as tf, torch
drawn += [np.random.rand(), np.random.default_rng().random(), torch.rand([]).item()]
with tf.Graph().as_default(), tf.Session() as session:
    drawn.append(session.run(tf.random_normal([])))
"""


def here(source=FULL):
    exec(source, scope := {})
    return scope["drawn"]


def in_a_program():
    source = f"{LIGHT}; import numpy as np; print(*drawn, np.random.rand(), hash('text'))"
    return subprocess.check_output([sys.executable, "-c", source]).split()


def in_a_fork():
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            os.write(writer, " ".join(map(str, here(LIGHT))).encode())
        finally:
            os._exit(0)
    os.close(writer)
    os.waitpid(child, 0)
    with open(reader) as pipe:
        return pipe.read().split()


def from_the_fork_server():
    with PROCESSES.Pool(1) as pool:
        return pool.apply(eval, [f"exec({LIGHT!r}, globals()) or globals()['drawn']"])


@pytest.mark.parametrize("draw", [here, in_a_program, in_a_fork, from_the_fork_server])
def test_draws_follow_the_seed_and_differ_from_one_to_the_next(draw):
    seed_this_process("one")
    first, second = draw(), draw()
    seed_this_process("one")

    assert draw() == first != []
    assert not set(first) & set(second)


def test_real_entropy_reaches_children(real_entropy):
    first = in_a_program()
    seed_this_process(None)

    assert not set(first) & set(in_a_program())
