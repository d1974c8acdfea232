"""tf.distribute.experimental"""

from evergraph.distribute.local import CentralStorageStrategy
from evergraph.distribute.multi_worker import CollectiveCommunication, MultiWorkerMirroredStrategy
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
