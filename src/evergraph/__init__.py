"""TensorFlow 1's graphs, variables and sessions, on PyTorch's kernels.

New code writes `from evergraph import tf`. Old code keeps its `import tensorflow`, after `install()`.
"""

__version__ = "0.1.0"


def install() -> None:
    """From here on, `import tensorflow` gives evergraph in this process and in those forked from it."""
    from evergraph.legacy import hook

    hook.install()
