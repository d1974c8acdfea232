"""`tf.contrib.learn`."""

import sys

from evergraph.contrib.learn.modes import ModeKeys
from evergraph.training.sessions import monitored as monitored_session
from evergraph.tf._lazy import lazy_names

# Programs also import these names by the paths of TensorFlow's own files.
python = learn = sys.modules[__name__]

__getattr__ = lazy_names(__name__)
