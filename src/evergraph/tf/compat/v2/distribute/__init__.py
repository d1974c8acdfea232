"""`tf.compat.v2.distribute`."""

from evergraph.tf.compat.v2._shared import shared_names
from evergraph.tf.distribute import MirroredStrategy, OneDeviceStrategy, Strategy, StrategyExtended

__getattr__ = shared_names(__name__)
