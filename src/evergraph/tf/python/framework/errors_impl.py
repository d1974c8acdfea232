"""`tensorflow.python.framework.errors_impl`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.errors import (
        ABORTED,
        ALREADY_EXISTS,
        CANCELLED,
        DATA_LOSS,
        DEADLINE_EXCEEDED,
        FAILED_PRECONDITION,
        INTERNAL,
        INVALID_ARGUMENT,
        NOT_FOUND,
        OK,
        OUT_OF_RANGE,
        PERMISSION_DENIED,
        RESOURCE_EXHAUSTED,
        UNAUTHENTICATED,
        UNAVAILABLE,
        UNIMPLEMENTED,
        UNKNOWN,
        AbortedError,
        AlreadyExistsError,
        CancelledError,
        DataLossError,
        DeadlineExceededError,
        FailedPreconditionError,
        InaccessibleTensorError,
        InternalError,
        InvalidArgumentError,
        NotFoundError,
        OperatorNotAllowedInGraphError,
        OpError,
        OutOfRangeError,
        PermissionDeniedError,
        ResourceExhaustedError,
        UnauthenticatedError,
        UnavailableError,
        UnimplementedError,
        UnknownError,
        error_code_from_exception_type,
        exception_type_from_error_code,
    )
    from evergraph.platform.tf_export import tf_export

__getattr__ = lazy_names(__name__)
