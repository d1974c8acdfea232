import numpy as np
import pytest
import tensorflow as tf

from evergraph.runtime.plan import prepare
from evergraph.runtime.rewrites import rewrite


@pytest.fixture
def rewritten(monkeypatch):
    """Checks that a run gives the same with rewrites on and off, and returns the rewritten node types."""

    def check(fetches, feed=None, tolerance=1e-5):
        results = []
        for setting in ("off", "on"):
            monkeypatch.setenv("EVERGRAPH_REWRITES", setting)
            with tf.Session() as session:
                session.run(tf.global_variables_initializer())
                results.append(session.run(fetches, feed))
        for plain, fast in zip(*results):
            np.testing.assert_allclose(fast, plain, rtol=tolerance, atol=tolerance)
            assert fast.dtype == plain.dtype
        program = prepare(fetches, [], list(feed or ()))
        rewrite(program)
        return [node.type for node in program.nodes()]

    return check
