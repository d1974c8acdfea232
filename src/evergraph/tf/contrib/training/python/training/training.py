"""`tensorflow.contrib.training.python.training.training`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.training import (
    add_gradients_summaries,
    clip_gradient_norms,
    clip_gradient_norms_fn,
    create_train_op,
    multiply_gradients,
    train,
)

__getattr__ = lazy_names(__name__)
