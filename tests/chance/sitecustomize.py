"""Makes the unseeded draws of one process repeat. Each Python that a test starts runs this, 3.7 too."""

import os
import random
import sys

SEED = "TEST_SEED"
# Keys and the identities of servers decide no result, and must never collide.
_LEFT_TO_CHANCE = ("secrets", "evergraph.distribute")
_seed, _streams, _children = None, {}, 0


def _urandom(size):
    """What `secrets.randbits` reads, and through it evergraph's ops, NumPy's generators and gym."""
    # Each module has its own stream, so that a draw during a late import moves no other.
    module = sys._getframe(2).f_globals.get("__name__", "")
    if _seed is None or module.startswith(_LEFT_TO_CHANCE):
        return os.urandom(size)
    stream = _streams.setdefault(module, random.Random(f"{_seed} {module}"))
    return bytes(stream.getrandbits(8) for _ in range(size))


def _start_from(seed):
    global _seed, _children
    _seed, _children, random._urandom = seed, 0, _urandom
    _streams.clear()
    random.seed(seed)
    os.environ[SEED] = "" if seed is None else f"{seed} below"


def seed_this_process(seed):
    """Start every generator again from this text, or with None from the operating system."""
    _start_from(seed)
    number = random.Random(seed).getrandbits(32)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(number)
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.manual_seed(number)
    if "evergraph.ops.random.seeds" in sys.modules:
        sys.modules["evergraph.ops.random.seeds"]._reseed()


def seed_for_a_child():
    """Children that all drew alike would agree with each other for the wrong reason."""
    global _children
    _children += 1
    return _seed and f"{_seed} {_children}"


if hasattr(os, "register_at_fork"):
    # As in any fork, the generators of NumPy, PyTorch and evergraph are left to look after themselves.
    os.register_at_fork(
        after_in_parent=seed_for_a_child, after_in_child=lambda: _start_from(seed_for_a_child())
    )

if __name__ == "sitecustomize" and os.environ.get(SEED):
    seed_this_process(os.environ[SEED])
