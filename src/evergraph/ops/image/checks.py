"""Sizes and checks of images, made while building where the shape is known, and otherwise while running."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.graph import Operation, Tensor, TensorLike, control_dependencies, convert_to_tensor, is_tensor


def after(checks: list[Operation], image: Tensor) -> Tensor:
    """The image, once the checks have passed."""
    with control_dependencies(checks):
        return ops.identity(image, name="control_dependency")


def expect(condition: Any, message: str) -> list[Operation]:
    """Raise ValueError now, or give the op that checks a tensor."""
    if is_tensor(condition):
        return [ops.Assert(condition, [message])]
    if not condition:
        raise ValueError(message)
    return []


def image_checks(image: Tensor) -> list[Operation]:
    """That there are at least three axes, and that none of the last three is empty."""
    dims = image.dims
    if dims is not None and len(dims) < 3:
        raise ValueError(f"'image' must be at least three-dimensional, but has shape {image.shape}.")
    if dims is not None and 0 in dims[-3:]:
        raise ValueError(f"all dims of 'image.shape' must be > 0: {image.shape}")
    if dims is not None and None not in dims:
        return []
    return [
        ops.assert_positive(ops.shape(image), ["all dims of 'image.shape' must be > 0."]),
        ops.assert_greater_equal(ops.rank(image), 3, message="'image' must be at least three-dimensional."),
    ]


def checked(image: TensorLike) -> Tensor:
    """The image as a tensor that has passed `image_checks`."""
    image = convert_to_tensor(image, name="image")
    return after(image_checks(image), image)


def is_batch(image: Tensor) -> bool:
    """Whether there are four axes and not three. An unknown rank counts as three."""
    if image.rank not in (None, 3, 4):
        raise ValueError(f"'image' must have either 3 or 4 dimensions, but has shape {image.shape}.")
    return image.rank == 4


def as_batch(image: TensorLike) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
    """One image or several as a batch, and the function that gives a result the original rank."""
    image = convert_to_tensor(image, name="image")
    if is_batch(image):
        return image, lambda result: result
    batch = ops.expand_dims(image, 0)
    batch.set_shape([None] * 4)
    return batch, lambda result: ops.squeeze(result, [0])


def sizes(image: Tensor) -> list[Any]:
    """Each size as a number where it is known, and else as a tensor. The rank must be known."""
    dims: Any = image.dims
    if None not in dims:
        return list(dims)
    running = ops.unstack(ops.shape(image), len(dims))
    return [running[axis] if size is None else size for axis, size in enumerate(dims)]


def known_sizes(*values: Any) -> list[Any]:
    """A static shape, with None in place of each tensor."""
    return [None if is_tensor(value) else value for value in values]
