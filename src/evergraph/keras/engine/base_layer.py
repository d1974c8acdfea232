"""`tf.keras.layers.Layer`, which every layer, cell and model comes from."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from evergraph import ops
from evergraph.errors import OperatorNotAllowedInGraphError
from evergraph.graph import (
    FunctionGraph,
    Tensor,
    TensorShape,
    TensorSpec,
    convert_to_tensor,
    dtypes,
    executing_eagerly,
    init_scope,
    is_tensor,
    name_scope,
    nest,
)
from evergraph.graph.module import Module
from evergraph.graph.scopes import graph_outside_functions
from evergraph.keras import constraints, initializers, regularizers
from evergraph.keras.backend import session, settings
from evergraph.keras.engine.calls import call_parameters, current_call, takes_keyword
from evergraph.keras.engine.configuration import Configurable
from evergraph.keras.engine.input_spec import check_inputs
from evergraph.keras.engine.node import (
    History,
    Node,
    follows_an_input,
    is_symbolic,
    map_shapes,
    mask_of,
    set_mask,
    symbolic_graph,
)
from evergraph.keras.engine.ownership import Computed
from evergraph.keras.engine.side_effects import SideEffects
from evergraph.keras.mixed_precision.autocast import reading_as
from evergraph.keras.mixed_precision.casting import Casting
from evergraph.ops.control_flow.autograph import converted
from evergraph.platform.snake_case import snake_case
from evergraph.variables import (
    PartitionedVariable,
    Variable,
    VariableAggregation,
    VariableSynchronization,
    VariableV2,
)

_KEYWORDS = {"input_shape", "batch_input_shape", "batch_size", "weights", "activity_regularizer", "autocast"}


def default_layer_name(name: str) -> str:
    """A class's default layer name: `Conv2DTranspose` gives `conv2d_transpose`, and `PReLU` `p_re_lu`."""
    name = snake_case(name, second_letters="a-z0-9")
    return "private" + name if name.startswith("_") else name


def resolved_training(training: Any) -> Any:
    """`training` as a bool or a boolean tensor. None stands for the learning phase."""
    training = settings.learning_phase() if training is None else training
    return bool(training) if isinstance(training, int | np.bool_) else training


def _new_variable(shape: Any, initializer: Any, dtype: Any, partitioner: Any, **options: Any) -> Any:
    """A weight outside the variable scopes. Only they know how to partition one."""
    shape = TensorShape(shape)
    initializer = initializer() if isinstance(initializer, type) else initializer
    options["use_resource"] = options["use_resource"] is not False
    return Variable(lambda: initializer(shape.as_list(), dtype=dtype), dtype=dtype, shape=shape, **options)


class Layer(SideEffects, History, Configurable, Casting):
    """A function on tensors that owns its weights.

    A subclass makes the weights in `build`, which the first call runs with its inputs' shapes, and
    computes in `call`. Without a `dtype` the layer takes that of its first input.
    """

    built = False
    supports_masking = False
    input_spec: Any = None
    _name: Any = None
    _dynamic = False
    _has_variable_scope = False  # as those of `tf.layers` and `tf.nn` have
    _activity_regularizer: Any = None
    _initial_weights: Any = None
    _batch_input_shape: Any

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        layer = super().__new__(cls)
        records = ("_inbound_nodes", "_outbound_nodes")
        vars(layer).update({name: [] for name in records})
        return layer

    def __init__(
        self,
        trainable: bool = True,
        name: Any = None,
        dtype: Any = None,
        dynamic: bool = False,
        **kwargs: Any,
    ) -> None:
        if unknown := sorted(kwargs.keys() - _KEYWORDS - {"input_dim"}):
            raise TypeError("Keyword argument not understood:", unknown[0])
        self._trainable, self._dynamic = trainable, dynamic
        self._set_dtype_policy(dtype, kwargs.get("autocast"))
        self._init_set_name(name)
        self._activity_regularizer = regularizers.get(kwargs.get("activity_regularizer"))
        self._initial_weights = None if kwargs.get("weights") is None else tuple(kwargs["weights"])
        if "input_dim" in kwargs:
            kwargs.setdefault("input_shape", (kwargs["input_dim"],))
        if kwargs.get("batch_input_shape") is not None:
            self._batch_input_shape = tuple(kwargs["batch_input_shape"])
        elif kwargs.get("input_shape") is not None:
            self._batch_input_shape = (kwargs.get("batch_size"), *kwargs["input_shape"])

    def _init_set_name(self, name: Any) -> None:
        if not name:
            name = default_layer_name(type(self).__name__)
            earlier = settings.get_uid(name) - 1
            name = f"{name}_{earlier}" if earlier else name
        self._name = name

    name = property(lambda self: self._name)
    name_scope = property(lambda self: name_scope(self.name))
    with_name_scope = Module.with_name_scope
    _call_fn_args = Computed(lambda self: call_parameters(self)[0])
    _expects_training_arg = Computed(lambda self: takes_keyword(self, "training"))
    _expects_mask_arg = Computed(lambda self: takes_keyword(self, "mask"))
    dtype = property(lambda self: self._dtype)
    dynamic = property(lambda self: self._dynamic or any(layer.dynamic for layer in self._sublayers))

    @property
    def activity_regularizer(self) -> Any:
        """A penalty on each output, which is divided by the batch size."""
        return self._activity_regularizer

    @activity_regularizer.setter
    def activity_regularizer(self, regularizer: Any) -> None:
        self._activity_regularizer = regularizer

    # What subclasses override

    def build(self, input_shape: Any) -> None:
        """Make the weights."""
        self.built = True

    def call(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """Compute the outputs."""
        return inputs

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        """Which steps of the outputs count, given which steps of the inputs do."""
        if not self.supports_masking and any(each is not None for each in nest.flatten(mask)):
            raise TypeError(
                f"Layer {self.name} does not support masking, but was passed an input_mask: {mask}"
            )
        return mask

    def compute_output_shape(self, input_shape: Any) -> Any:
        """The outputs' static shapes. Built-in layers give them without making their weights."""
        if not executing_eagerly() or self._dynamic:
            raise NotImplementedError(f"{type(self).__name__} does not define compute_output_shape")
        with FunctionGraph("shapes").as_default():
            dtype = self.dtype or settings.floatx()
            outputs = self(
                map_shapes(lambda shape: ops.placeholder(dtype, shape), input_shape), training=False
            )
        return nest.map_structure(lambda tensor: tensor.shape, outputs)

    def compute_output_signature(self, input_signature: Any) -> Any:
        """A `TensorSpec` for each output, given one for each input."""
        specs = nest.flatten(input_signature)
        if not all(isinstance(spec, TensorSpec) for spec in specs):
            raise TypeError(f"Only TensorSpec signature types are supported, not {input_signature!r}.")
        shapes = self.compute_output_shape(nest.map_structure(lambda spec: spec.shape, input_signature))
        return map_shapes(lambda shape: TensorSpec(shape, self.dtype or specs[0].dtype), shapes)

    # Weights

    def add_weight(
        self,
        name: str | None = None,
        shape: Any = None,
        dtype: Any = None,
        initializer: Any = None,
        regularizer: Any = None,
        trainable: bool | None = None,
        constraint: Any = None,
        partitioner: Any = None,
        use_resource: bool | None = None,
        synchronization: VariableSynchronization = VariableSynchronization.AUTO,
        aggregation: VariableAggregation = VariableAggregation.NONE,
        **kwargs: Any,
    ) -> Any:
        """Make a variable that this layer owns. Floats are Glorot uniform by default, other types zero."""
        if unknown := sorted(kwargs.keys() - {"getter", "collections", "experimental_autocast"}):
            raise TypeError("Unknown keyword argument:", unknown[0])
        dtype = dtypes.as_dtype(dtype or self.dtype or settings.floatx()).base_dtype
        self._dtype = self._dtype or dtype.name
        on_read = synchronization == VariableSynchronization.ON_READ
        if on_read and trainable:
            raise ValueError(f"Synchronization ON_READ is only for non-trainable variables, unlike {name}.")
        trainable = not on_read if trainable is None else trainable
        if initializer is None and not (dtype.is_floating or dtype.is_integer or dtype.is_bool):
            raise ValueError(
                f"An initializer for variable {name} of type {dtype} is required for {self.name}."
            )
        if initializer is None:
            initializer = "glorot_uniform" if dtype.is_floating else "zeros"
        weight = kwargs.get("getter", _new_variable)(
            name=name,
            shape=() if shape is None else shape,
            dtype=dtype,
            initializer=initializers.get(initializer),
            constraint=constraints.get(constraint),
            trainable=trainable,
            partitioner=partitioner,
            use_resource=use_resource,
            collections=kwargs.get("collections"),
            synchronization=synchronization,
            aggregation=aggregation,
        )
        if kwargs.get("experimental_autocast", True):
            self._cast_when_read(weight)
        if name is not None:
            self._tracked[name] = weight
        self._own(weight, trainable)
        if regularizer is not None:
            self._penalize_weight(weight.name.partition(":")[0], weight, regularizers.get(regularizer))
        return weight

    def add_variable(self, *args: Any, **kwargs: Any) -> Any:
        """The older name of `add_weight`."""
        return self.add_weight(*args, **kwargs)

    def _own(self, weight: Any, trainable: bool) -> None:
        super()._own(weight, trainable)
        if isinstance(weight, VariableV2):
            session.track_variable(weight)

    def _add_named_weight(self, name: str, shape: Any, role: str | None = None, **options: Any) -> Any:
        """A weight made by the settings `<role>_initializer`, `_regularizer` and `_constraint`."""
        for kind in ("initializer", "regularizer", "constraint"):
            options.setdefault(kind, getattr(self, f"{role or name}_{kind}", None))
        return self.add_weight(name=name, shape=shape, **{"dtype": self.dtype, "trainable": True, **options})

    def _penalize_weight(self, name: str, weight: Any, regularizer: Callable[[Any], Any]) -> None:
        def penalty(part: Any) -> Any:
            with name_scope(f"{name}/Regularizer"):
                return regularizer(part)

        for part in weight if isinstance(weight, PartitionedVariable) else [weight]:
            self.add_loss(functools.partial(penalty, part))

    def get_weights(self) -> list[Any]:
        """The weights' values, in the order of `weights`."""
        return session.batch_get_value(self.weights)

    def set_weights(self, weights: Sequence[Any]) -> None:
        """Give all the weights new values. If one does not fit, none changes."""
        variables = self.weights
        if len(variables) != len(weights):
            raise ValueError(
                f'You called `set_weights(weights)` on layer "{self.name}" with a weight list of length '
                f"{len(weights)}, but the layer was expecting {len(variables)} weights."
            )
        for variable, value in zip(variables, weights):
            if not variable.shape.is_compatible_with(np.shape(value)):
                raise ValueError(
                    f"Layer weight shape {variable.shape} not compatible with provided weight shape "
                    f"{np.shape(value)}, for {variable.name}."
                )
        session.batch_set_value(zip(variables, weights))

    def count_params(self) -> int:
        """The number of values in all the weights."""
        if not self.built:
            raise ValueError(f"You tried to call `count_params` on {self.name}, but the layer isn't built.")
        return sum(weight.shape.num_elements() for weight in self.weights)

    # Calling

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """Build if this is the first call, then `call`, under the layer's name scope."""
        tensors = nest.flatten(inputs)
        if any(isinstance(value, np.ndarray | float | int) for value in tensors):
            tensors = [
                convert_to_tensor(x) if isinstance(x, np.ndarray | float | int) else x for x in tensors
            ]
            inputs = nest.pack_sequence_as(inputs, tensors)
        eager = executing_eagerly()
        if eager and any(map(is_symbolic, tensors)):
            with symbolic_graph().as_default():
                return Layer.__call__(self, inputs, *args, **kwargs)
        if current_call.layer is None and graph_outside_functions().executes_eagerly:
            self._clear_losses()
        given = dict(zip(call_parameters(self)[0][1:], args)) | kwargs
        if not eager and current_call.layer is None:
            _give_history(tensors)
        mask, training = self._complete_arguments(inputs, args, kwargs)
        check_inputs(self.input_spec, inputs, self.name)
        with current_call.entered(self, tensors, training), name_scope(self._name_scope()):
            self._maybe_build(inputs)
            try:
                outputs = self._computed(
                    self.call if eager else self._symbolic_call(), inputs, *args, **kwargs
                )
            except OperatorNotAllowedInGraphError as error:
                raise TypeError(
                    f"You are attempting to use Python control flow in the layer {self.name}: {error}"
                ) from error
            if outputs is None:
                raise ValueError(
                    f"A layer's `call` method should return a Tensor, not None (layer: {self.name})."
                )
            if not eager and _are_from_layers(tensors):
                outputs = self._as_new_tensors(outputs, tensors)
                self._record(Node(self, inputs, outputs, given))
            self._regularize_activity(outputs)
            self._attach_masks(inputs, outputs, mask)
            if not eager:
                self._was_called_symbolically(inputs, outputs)
        return outputs

    def apply(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """The same as calling the layer."""
        return self(inputs, *args, **kwargs)

    def _symbolic_call(self) -> Callable[..., Any]:
        """A user's `call` may say `if training:` of a tensor. A dynamic one needs values, and is not run."""
        return self._stand_ins if self._dynamic else converted(self.call)

    def _stand_ins(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        shapes = self.compute_output_shape(nest.map_structure(lambda tensor: tensor.shape, inputs))
        return map_shapes(lambda shape: ops.placeholder(self.dtype or settings.floatx(), shape), shapes)

    def _was_called_symbolically(self, inputs: Any, outputs: Any) -> None:
        """For models, which take their first tensors as their own."""

    def _is_being_called(self) -> bool:
        return current_call.layer is self

    def _name_scope(self) -> str:
        return self.name

    def _complete_arguments(
        self, inputs: Any, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> tuple[Any, Any]:
        """Add the inputs' mask and the enclosing layer's `training` to `kwargs`, if `call` takes them."""
        names, takes_any = call_parameters(self)
        positional = dict(zip(names[1:], args))
        given = positional | kwargs
        mask, training = given.get("mask"), given.get("training")
        if "mask" not in given and any(mask_of(tensor) is not None for tensor in nest.flatten(inputs)):
            mask = nest.map_structure(mask_of, inputs)
            if "mask" in names or takes_any:
                kwargs["mask"] = mask
        takes_training = "training" in names or takes_any
        if "training" not in given:
            training = current_call.training
            # In a graph the learning phase reaches only the layers that ask for it themselves.
            if training is None and graph_outside_functions().executes_eagerly:
                training = settings.graph_state().phase
            if takes_training and training is not None:
                kwargs["training"] = (
                    ops.cast(training, dtypes.bool) if is_tensor(training) else bool(training)
                )
        if not takes_training:
            kwargs.pop("training", None)
        return mask, training

    def _maybe_build(self, inputs: Any) -> None:
        if not self.built:
            tensors = nest.flatten(inputs)
            if tensors and hasattr(tensors[0], "dtype"):
                self._infer_dtype(tensors[0].dtype)
            has_shapes = all(hasattr(tensor, "shape") for tensor in tensors)
            # The tensors that `build` keeps must outlast the trace in which the layer is first called.
            is_lifted = graph_outside_functions().executes_eagerly and getattr(self, "_keras_style", True)
            with init_scope() if is_lifted else contextlib.nullcontext():
                self.build(nest.map_structure(lambda tensor: tensor.shape, inputs) if has_shapes else None)
            self.built = True
            session.restore_deferred(graph_outside_functions())
        if self._initial_weights is not None:
            weights, self._initial_weights = self._initial_weights, None
            with reading_as(None):  # or an enclosing layer's type would round them
                self.set_weights(weights)

    def _as_new_tensors(self, outputs: Any, inputs: Sequence[Any]) -> Any:
        """With a copy for each output that is an input or a weight: a tensor remembers only one layer."""
        taken = {id(tensor) for tensor in inputs if isinstance(tensor, Tensor)}

        def new(output: Any) -> Any:
            if isinstance(output, VariableV2):
                return convert_to_tensor(output)
            return ops.identity(output) if id(output) in taken else output

        if not any(id(output) in taken or isinstance(output, VariableV2) for output in nest.flatten(outputs)):
            return outputs
        with name_scope(self.name):
            return nest.map_structure(new, outputs)

    def _regularize_activity(self, outputs: Any) -> None:
        if self._activity_regularizer:
            with name_scope("ActivityRegularizer"):
                for output in nest.flatten(outputs):
                    penalty = self._activity_regularizer(output)
                    self.add_loss(penalty / ops.cast(ops.shape(output)[0], penalty.dtype), inputs=True)

    def _attach_masks(self, inputs: Any, outputs: Any, mask: Any) -> None:
        if not self.supports_masking and type(self).compute_mask is Layer.compute_mask:
            return
        tensors = nest.flatten(outputs)
        if all(mask_of(tensor) is not None for tensor in tensors):  # sublayers have seen to it
            return
        set_mask(tensors, self.compute_mask(inputs, mask))


def _give_history(tensors: Sequence[Any]) -> None:
    if any(not hasattr(tensor, "_keras_history") and follows_an_input(tensor) for tensor in tensors):
        from evergraph.keras.engine.op_layers import give_history  # which makes layers

        give_history(tensors)


def _are_from_layers(tensors: Sequence[Any]) -> bool:
    """Whether a call on them can be part of a functional model. The program may mix constants in."""
    quantifier = any if current_call.depth == 1 else all
    return bool(tensors) and quantifier(hasattr(tensor, "_keras_history") for tensor in tensors)
