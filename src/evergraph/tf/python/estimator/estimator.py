"""`tensorflow.python.estimator.estimator`."""

import copy
import os
import tempfile
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.estimator.estimator import (
        _verify_model_fn_args,
        stored_global_step as _load_global_step_from_checkpoint_dir,
    )
    from evergraph.platform.tf_export import estimator_export
    from evergraph.tf.compat.v2.estimator import Estimator as EstimatorV2
    from evergraph.tf.estimator import Estimator, ModeKeys, VocabInfo, WarmStartSettings
    from evergraph.tf.python.framework import ops
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.tf.python.util import nest

__getattr__ = lazy_names(__name__)
