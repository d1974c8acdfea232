"""`tensorflow.python.platform.tf_logging`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import get_logger
    from evergraph.tf.logging import (
        DEBUG,
        ERROR,
        FATAL,
        INFO,
        WARN,
        TaskLevelStatusMessage,
        debug,
        error,
        fatal,
        flush,
        get_verbosity,
        info,
        log,
        log_every_n,
        log_first_n,
        log_if,
        set_verbosity,
        vlog,
        warn,
        warning,
    )

__getattr__ = lazy_names(__name__)
