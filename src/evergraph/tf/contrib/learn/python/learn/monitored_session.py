"""`tensorflow.contrib.learn.python.learn.monitored_session`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.python.training import monitored_session
    from evergraph.tf.train import (
        ChiefSessionCreator,
        MonitoredSession,
        Scaffold,
        SessionCreator,
        WorkerSessionCreator,
    )

__getattr__ = lazy_names(__name__)
