"""`tensorflow.contrib.layers.python.layers.utils`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.layers.utils import (
        NamedOutputs,
        append_tensor_alias,
        channel_dimension,
        collect_named_outputs,
        constant_value,
        convert_collection_to_dict,
        gather_tensors_aliases,
        get_tensor_aliases,
        get_variable_collections,
        last_dimension,
        n_positive_integers,
        smart_cond,
        static_cond,
        two_element_tuple,
    )
    from evergraph.tf.python.framework import ops

__getattr__ = lazy_names(__name__)
