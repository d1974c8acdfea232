"""`tf.errors`."""

from evergraph.errors import ABORTED
from evergraph.errors import ALREADY_EXISTS
from evergraph.errors import AbortedError
from evergraph.errors import AlreadyExistsError
from evergraph.errors import CANCELLED
from evergraph.errors import CancelledError
from evergraph.errors import DATA_LOSS
from evergraph.errors import DEADLINE_EXCEEDED
from evergraph.errors import DataLossError
from evergraph.errors import DeadlineExceededError
from evergraph.errors import FAILED_PRECONDITION
from evergraph.errors import FailedPreconditionError
from evergraph.errors import INTERNAL
from evergraph.errors import INVALID_ARGUMENT
from evergraph.errors import InternalError
from evergraph.errors import InvalidArgumentError
from evergraph.errors import NOT_FOUND
from evergraph.errors import NotFoundError
from evergraph.errors import OK
from evergraph.errors import OUT_OF_RANGE
from evergraph.errors import OpError
from evergraph.errors import OutOfRangeError
from evergraph.errors import PERMISSION_DENIED
from evergraph.errors import PermissionDeniedError
from evergraph.errors import RESOURCE_EXHAUSTED
from evergraph.errors import ResourceExhaustedError
from evergraph.errors import UNAUTHENTICATED
from evergraph.errors import UNAVAILABLE
from evergraph.errors import UNIMPLEMENTED
from evergraph.errors import UNKNOWN
from evergraph.errors import UnauthenticatedError
from evergraph.errors import UnavailableError
from evergraph.errors import UnimplementedError
from evergraph.errors import UnknownError
from evergraph.errors import error_code_from_exception_type
from evergraph.errors import exception_type_from_error_code
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
