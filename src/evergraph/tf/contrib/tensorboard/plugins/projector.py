"""`tf.contrib.tensorboard.plugins.projector`, which TensorBoard itself provides."""

from tensorboard.plugins.projector import EmbeddingInfo, ProjectorConfig, SpriteMetadata, visualize_embeddings

from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
