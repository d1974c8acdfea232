"""`tensorflow.python.training.monitored_session`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.python.training import queue_runner
    from evergraph.tf.train import (
        ChiefSessionCreator,
        MonitoredSession,
        MonitoredSession as _MonitoredSession,
        MonitoredTrainingSession,
        Scaffold,
        SessionCreator,
        SingularMonitoredSession,
        WorkerSessionCreator,
    )
    from evergraph.training.sessions.wrappers import HookedSession as _HookedSession

__getattr__ = lazy_names(__name__)
