"""`tensorflow.python.client.timeline`."""

import json

from evergraph.runtime.timeline import Timeline
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
