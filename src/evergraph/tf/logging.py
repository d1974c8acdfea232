"""`tf.logging`."""

from evergraph.platform.logging import DEBUG
from evergraph.platform.logging import ERROR
from evergraph.platform.logging import FATAL
from evergraph.platform.logging import INFO
from evergraph.platform.logging import WARN
from evergraph.platform.logging import TaskLevelStatusMessage
from evergraph.platform.logging import debug
from evergraph.platform.logging import error
from evergraph.platform.logging import fatal
from evergraph.platform.logging import flush
from evergraph.platform.logging import get_verbosity
from evergraph.platform.logging import info
from evergraph.platform.logging import log
from evergraph.platform.logging import log_every_n
from evergraph.platform.logging import log_first_n
from evergraph.platform.logging import log_if
from evergraph.platform.logging import set_verbosity
from evergraph.platform.logging import vlog
from evergraph.platform.logging import warn
from evergraph.platform.logging import warning
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
