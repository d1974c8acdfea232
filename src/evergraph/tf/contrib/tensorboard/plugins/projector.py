"""`tf.contrib.tensorboard.plugins.projector`, which TensorBoard itself provides."""

from tensorboard.plugins.projector import EmbeddingInfo
from tensorboard.plugins.projector import ProjectorConfig
from tensorboard.plugins.projector import SpriteMetadata
from tensorboard.plugins.projector import visualize_embeddings
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
