"""The record that travels from `get_variable` or `Variable` down to the new variable."""

from __future__ import annotations

import dataclasses
import enum
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from evergraph.graph import TensorLike


class VariableSynchronization(enum.Enum):
    """When the copies of a distributed variable are brought into agreement."""

    AUTO = 0
    NONE = 1
    ON_WRITE = 2
    ON_READ = 3


class VariableAggregationV2(enum.Enum):
    """How the copies of a distributed variable are combined. Equal to its V1 namesake."""

    NONE = 0
    SUM = 1
    MEAN = 2
    ONLY_FIRST_REPLICA = 3

    def __eq__(self, other: object) -> bool:
        return isinstance(other, VariableAggregation | VariableAggregationV2) and self.value == other.value

    def __hash__(self) -> int:
        return hash(self.value)


class VariableAggregation(enum.Enum):
    """How the copies of a distributed variable are combined."""

    NONE = 0
    SUM = 1
    MEAN = 2
    ONLY_FIRST_REPLICA = 3
    ONLY_FIRST_TOWER = 3

    def __hash__(self) -> int:
        return hash(self.value)


class _ReuseMode(enum.Enum):
    AUTO_REUSE = 1


AUTO_REUSE = _ReuseMode.AUTO_REUSE

# True only shares and False only creates. AUTO_REUSE, and None in a request, do whichever is possible.
Reuse = bool | _ReuseMode | None
Device = str | Callable[..., Any] | None
Function = Callable[..., Any]


@dataclasses.dataclass(frozen=True, slots=True, eq=False)
class Request:
    """Everything that was asked of one variable. None leaves a choice to a later step."""

    # The order is that of the positional arguments of the `getter` that custom getters receive.
    name: Any = None
    shape: Any = None
    dtype: Any = None
    initializer: Function | TensorLike = None
    regularizer: Function | None = None
    reuse: Reuse = None
    trainable: bool | None = None
    collections: Collection[Any] | None = None
    caching_device: Device = None
    partitioner: Function | None = None
    validate_shape: bool = True
    use_resource: bool | None = None
    constraint: Function | None = None
    synchronization: VariableSynchronization | None = VariableSynchronization.AUTO
    aggregation: VariableAggregation | VariableAggregationV2 | None = VariableAggregation.NONE
    # Only creators see the rest.
    initial_value: Function | TensorLike = None
    variable_def: Any = None
    import_scope: str | None = None
    expected_shape: Any = None

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Request:
        """The request that `keywords` spell, such as a function's `locals()`. Other keys are ignored."""
        return cls(**{key: keywords[key] for key in _FIELDS if key in keywords})

    def keywords(self, keys: Iterable[str]) -> dict[str, Any]:
        """Some of the fields, as users' getters and creators see them."""
        return {key: getattr(self, key) for key in keys}

    def but(self, **changes: Any) -> Request:
        return dataclasses.replace(self, **changes)

    def settled(self) -> Request:
        """This request with synchronization and aggregation checked, and `trainable` decided."""
        synchronization = self._member(VariableSynchronization, "synchronization")
        aggregation = self.aggregation
        if aggregation is None:
            aggregation = VariableAggregation.NONE
        elif not isinstance(aggregation, VariableAggregation):
            aggregation = self._member(VariableAggregationV2, "aggregation")
        by_default = synchronization is not VariableSynchronization.ON_READ
        trainable = by_default if self.trainable is None else self.trainable
        return self.but(synchronization=synchronization, aggregation=aggregation, trainable=trainable)

    def _member(self, choices: type[enum.Enum], field: str) -> Any:
        value = getattr(self, field)
        try:
            return choices(0 if value is None else value)
        except ValueError:
            raise ValueError(
                f"Invalid variable {field} mode: {value!r} for variable {self.name}. "
                f"Use one of {', '.join(choice.name for choice in choices)}."
            ) from None


_FIELDS = tuple(field.name for field in dataclasses.fields(Request))
GETTER_KEYWORDS = _FIELDS[: _FIELDS.index("initial_value")]
V2_CREATOR_KEYWORDS = (
    *("initial_value", "trainable", "validate_shape", "caching_device", "name", "variable_def", "dtype"),
    *("import_scope", "constraint", "synchronization", "aggregation", "shape"),
)
CREATOR_KEYWORDS = (*V2_CREATOR_KEYWORDS, "collections", "expected_shape", "use_resource")
