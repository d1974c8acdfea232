"""TensorFlow 1's graphs, variables and sessions, on PyTorch's kernels.

New code writes `from evergraph import tf`. Old code keeps its `import tensorflow`, after `install()`.
"""

__version__ = "0.1.0"


def install(shims: bool | None = None) -> None:
    """From here on, `import tensorflow` gives evergraph, here and in the children of multiprocessing.

    What old programs need of NumPy, SciPy and others is restored too, unless `shims` is False or the
    environment has `EVERGRAPH_SHIMS=off`.
    """
    from evergraph.legacy import launch

    launch.install(shims)
