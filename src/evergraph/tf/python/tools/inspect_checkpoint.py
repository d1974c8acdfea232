"""`tensorflow.python.tools.inspect_checkpoint`."""

import re

from evergraph.diagnostics.checkpoints import print_tensors_in_checkpoint_file
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
