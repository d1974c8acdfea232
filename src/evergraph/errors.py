"""TensorFlow's error classes and status codes."""

from __future__ import annotations

from typing import Any, ClassVar, Self

OK = 0
CANCELLED = 1
UNKNOWN = 2
INVALID_ARGUMENT = 3
DEADLINE_EXCEEDED = 4
NOT_FOUND = 5
ALREADY_EXISTS = 6
PERMISSION_DENIED = 7
RESOURCE_EXHAUSTED = 8
FAILED_PRECONDITION = 9
ABORTED = 10
OUT_OF_RANGE = 11
UNIMPLEMENTED = 12
INTERNAL = 13
UNAVAILABLE = 14
DATA_LOSS = 15
UNAUTHENTICATED = 16


class OpError(Exception):
    """A failure while running an op or using a file. `op` is None when no op is to blame."""

    _code: ClassVar[int] = UNKNOWN

    def __init__(self, node_def: Any, op: Any, message: str, error_code: int | None = None) -> None:
        super().__init__()
        self._node_def = node_def
        self.op = op
        self.message = message
        self.error_code = self._code if error_code is None else error_code

    @classmethod
    def of(cls, message: str) -> Self:
        """An error that is not tied to an op yet."""
        return cls(None, None, message)

    @property
    def node_def(self) -> Any:
        """The failed op's NodeDef, which is built only on request."""
        if self._node_def is None and self.op is not None:
            return self.op.node_def
        return self._node_def

    def __str__(self) -> str:
        return str(self.message)

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        # The op stays behind, since it would bring its whole graph along.
        return type(self), (self._node_def, None, self.message, self.error_code)


class CancelledError(OpError):
    """The step or the op was called off, for example by closing a queue."""

    _code = CANCELLED


class UnknownError(OpError):
    """A failure that fits no other class."""

    _code = UNKNOWN


class InvalidArgumentError(OpError):
    """An op got a value that it cannot work with."""

    _code = INVALID_ARGUMENT


class DeadlineExceededError(OpError):
    """A timeout ran out."""

    _code = DEADLINE_EXCEEDED


class NotFoundError(OpError):
    """A file, checkpoint entry or resource does not exist."""

    _code = NOT_FOUND


class AlreadyExistsError(OpError):
    """What was to be created is there already."""

    _code = ALREADY_EXISTS


class PermissionDeniedError(OpError):
    """The system refused access."""

    _code = PERMISSION_DENIED


class ResourceExhaustedError(OpError):
    """Memory, disk space or a quota ran out."""

    _code = RESOURCE_EXHAUSTED


class FailedPreconditionError(OpError):
    """Something had to happen first, most often a variable's initializer."""

    _code = FAILED_PRECONDITION


class AbortedError(OpError):
    """Concurrent work interrupted the op."""

    _code = ABORTED


class OutOfRangeError(OpError):
    """A dataset, queue or file has nothing left to give."""

    _code = OUT_OF_RANGE


class UnimplementedError(OpError):
    """The op does not support these arguments."""

    _code = UNIMPLEMENTED


class InternalError(OpError):
    """The runtime broke one of its own rules."""

    _code = INTERNAL


class UnavailableError(OpError):
    """A service cannot be reached at the moment."""

    _code = UNAVAILABLE


class DataLossError(OpError):
    """Stored data is cut short or corrupt."""

    _code = DATA_LOSS


class UnauthenticatedError(OpError):
    """Credentials are missing or wrong."""

    _code = UNAUTHENTICATED


class InaccessibleTensorError(ValueError):
    """A tensor was fetched from inside a conditional or a loop."""


class OperatorNotAllowedInGraphError(TypeError):
    """Python asked for the truth value or the elements of a tensor that has no value yet."""


_CLASS_OF_CODE = {error_class._code: error_class for error_class in OpError.__subclasses__()}
_CODE_OF_CLASS: dict[type, int] = {value: key for key, value in _CLASS_OF_CODE.items()}


def exception_type_from_error_code(error_code: int) -> type[OpError]:
    """The class raised for a status code; KeyError for OK or a code that does not exist."""
    return _CLASS_OF_CODE[error_code]


def error_code_from_exception_type(cls: type) -> int:
    """The status code of an error class, or UNKNOWN for any other class."""
    return _CODE_OF_CLASS.get(cls, UNKNOWN)


class MistakeWarning(UserWarning):
    """The program does something that works, but is very rarely what was meant."""
