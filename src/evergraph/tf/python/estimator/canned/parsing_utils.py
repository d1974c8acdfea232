"""`tensorflow.python.estimator.canned.parsing_utils`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import estimator_export
    from evergraph.tf.compat.v2.estimator import (
        classifier_parse_example_spec as classifier_parse_example_spec_v2,
        regressor_parse_example_spec as regressor_parse_example_spec_v2,
    )
    from evergraph.tf.estimator import classifier_parse_example_spec, regressor_parse_example_spec

__getattr__ = lazy_names(__name__)
