"""TensorFlow's names from before 1.0 whose arguments have changed too."""

from __future__ import annotations

from typing import Any

from evergraph import tf


def image_summary(
    tag: str, tensor: Any, max_images: int = 3, collections: Any = None, name: str | None = None
) -> Any:
    return tf.summary.image(tag, tensor, max_images, collections)


def batch_matmul(x: Any, y: Any, adj_x: bool = False, adj_y: bool = False, name: str | None = None) -> Any:
    return tf.matmul(x, y, adjoint_a=bool(adj_x), adjoint_b=bool(adj_y), name=name)
