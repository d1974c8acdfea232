"""`tf.compat.v2.distribute.experimental`."""

from evergraph.tf.compat.v2._shared import shared_names
from evergraph.tf.distribute.experimental import CentralStorageStrategy, MultiWorkerMirroredStrategy

__getattr__ = shared_names(__name__)
