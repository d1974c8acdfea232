"""Fixtures for every test. `import tensorflow` gives evergraph throughout."""

import os
import sys
import tempfile

import numpy as np
import pytest

import evergraph
from tests import chance
from tests.clean_checkout import CleanCheckout

os.environ.setdefault("EVERGRAPH_VERIFY", "1")
# Without shims, so that none can hide a removed name in evergraph's own code.
evergraph.install(shims=False)


def _strictly_close(actual, desired, *args, strict=False, check=np.testing.assert_allclose, **options):
    if strict:
        actual, desired = np.asanyarray(actual), np.asanyarray(desired)
        assert (actual.shape, actual.dtype) == (desired.shape, desired.dtype)
    check(actual, desired, *args, **options)


# `make lowest` has NumPy 1, whose function lacks `strict`.
if np.__version__.startswith("1."):
    np.testing.assert_allclose = _strictly_close


def pytest_configure(config):
    # Servers make a secret in the configuration folder, which must not be the real user's.
    folder = tempfile.TemporaryDirectory(prefix="evergraph-config-")
    config.add_cleanup(folder.cleanup)
    os.environ.update(XDG_CONFIG_HOME=folder.name, WIN_PD_OVERRIDE_LOCAL_APPDATA=folder.name)
    config.pluginmanager.register(chance, "chance")
    if not hasattr(config, "workerinput"):  # With several workers, their controller watches.
        config.pluginmanager.register(CleanCheckout(config.rootpath), "clean_checkout")


@pytest.fixture(autouse=True)
def fresh_default_graph():
    from evergraph import tf

    tf.reset_default_graph()
    # As in 1.15, the first such question in a process adds ops, which recordings count.
    if convolution := sys.modules.get("evergraph.keras.backend.convolution"):
        convolution.has_nchw_support.cache_clear()
    # Layers that are made eagerly take their names from no graph.
    settings, eager = map(sys.modules.get, ["evergraph.keras.backend.settings", "evergraph.eager.execution"])
    if settings and eager:
        eager.EAGER.extension(settings.GraphState).name_counts.clear()


@pytest.fixture(autouse=True)
def no_shim_has_warned():
    if reporting := sys.modules.get("evergraph.legacy.shims.reporting"):
        reporting._reported.clear()


@pytest.fixture
def session(fresh_default_graph):
    """The default session, on the test's default graph."""
    from evergraph import tf

    opened = tf.Session()
    # Entering the session itself would also enter its graph, and forbid resetting it.
    with opened.as_default():
        yield opened
    opened.close()


@pytest.fixture(scope="session")
def tf1_python():
    """The path of a Python that has real TensorFlow 1.15.5."""
    if "TF1_PYTHON" not in os.environ:
        pytest.skip("needs TensorFlow 1.15.5: export TF1_PYTHON=$(tools/install-reference)")
    return os.environ["TF1_PYTHON"]
