"""The variables and resources of columns, which a layer holds because a column is only a description."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any

from evergraph.graph import DType
from evergraph.variables import Variable, get_variable

if TYPE_CHECKING:
    from evergraph.keras.engine.base_layer import Layer


class StateManager:
    """What a column's `create_state` fills, and its `get_dense_tensor` or `get_sparse_tensors` reads."""

    def __init__(self, layer: Layer | None, trainable: bool) -> None:
        self._make: Callable[..., Variable] = get_variable if layer is None else layer.add_weight
        self._options = {} if layer is None else {"getter": get_variable}
        self._trainable = trainable
        self._variables: dict[tuple[Hashable, str], Variable] = {}
        self._resources: dict[tuple[Hashable, str], object] = {}

    def create_variable(
        self,
        feature_column: Hashable,
        name: str,
        shape: Sequence[int],
        dtype: DType | None = None,
        trainable: bool = True,
        use_resource: bool = True,
        initializer: object = None,
    ) -> Variable:
        if (feature_column, name) in self._variables:
            raise ValueError(f"Variable already exists: {name} of {feature_column}.")
        variable = self._make(
            name=name,
            shape=shape,
            dtype=dtype,
            initializer=initializer,
            trainable=self._trainable and trainable,
            use_resource=use_resource,
            **self._options,
        )
        self.add_variable(feature_column, name, variable)
        return variable

    def add_variable(self, feature_column: Hashable, name: str, variable: Variable) -> None:
        self._variables[feature_column, name] = variable

    def get_variable(self, feature_column: Hashable, name: str) -> Variable:
        if (feature_column, name) not in self._variables:
            raise ValueError(f"Variable does not exist: {name} of {feature_column}.")
        return self._variables[feature_column, name]

    def add_resource(self, feature_column: Hashable, name: str, resource: object) -> None:
        self._resources[feature_column, name] = resource

    def get_resource(self, feature_column: Hashable, name: str) -> object:
        if (feature_column, name) not in self._resources:
            raise ValueError(f"Resource does not exist: {name} of {feature_column}.")
        return self._resources[feature_column, name]


class VariablesOnDemand(StateManager):
    """Each column has one variable, which `make` gives at the moment of its use."""

    def __init__(self, make: Callable[[Any], Variable]) -> None:
        super().__init__(None, True)
        self._variable_of = make

    def get_variable(self, feature_column: Hashable, name: str) -> Variable:
        return self._variable_of(feature_column)
