"""Mirroring images, and turning them by right angles."""

from __future__ import annotations

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, dtypes, name_scope
from evergraph.ops.image.checks import checked, is_batch

_ROWS, _COLUMNS = 0, 1


def _three_axes_unless_known(result: Tensor) -> Tensor:
    if result.rank is None:
        result.set_shape([None] * 3)
    return result


def _reverse(image: Tensor, *axes: int) -> Tensor:
    return ops.reverse(image, [axis + is_batch(image) for axis in axes])


def _swap(image: Tensor, name: str = "transpose") -> Tensor:
    return ops.transpose(image, [0, 2, 1, 3] if is_batch(image) else [1, 0, 2], name)


def flip_left_right(image: TensorLike) -> Tensor:
    """Reverse the columns."""
    with name_scope(None, "flip_left_right", [image]):
        return _three_axes_unless_known(_reverse(checked(image), _COLUMNS))


def flip_up_down(image: TensorLike) -> Tensor:
    """Reverse the rows."""
    with name_scope(None, "flip_up_down", [image]):
        return _three_axes_unless_known(_reverse(checked(image), _ROWS))


def _random_flip(image: TensorLike, axis: int, seed: int | None, scope_name: str) -> Tensor:
    with name_scope(None, scope_name, [image]) as scope:
        image = checked(image)
        if not is_batch(image):
            is_flipped = ops.less(ops.random_uniform([], 0, 1.0, seed=seed), 0.5)
            result = ops.cond(is_flipped, lambda: _reverse(image, axis), lambda: image, name=scope)
            return _three_axes_unless_known(result)
        count = ops.shape(image)[0]
        draws = ops.reshape(ops.random_uniform([count], 0, 1.0, seed=seed), [count, 1, 1, 1])
        chosen = ops.cast(ops.round(draws), image.dtype)
        return chosen * _reverse(image, axis) + (1 - chosen) * image


def random_flip_left_right(image: TensorLike, seed: int | None = None) -> Tensor:
    """Reverse the columns half of the time, for each image by itself."""
    return _random_flip(image, _COLUMNS, seed, "random_flip_left_right")


def random_flip_up_down(image: TensorLike, seed: int | None = None) -> Tensor:
    """Reverse the rows half of the time, for each image by itself."""
    return _random_flip(image, _ROWS, seed, "random_flip_up_down")


def transpose(image: TensorLike, name: str | None = None) -> Tensor:
    """Swap rows and columns."""
    with name_scope(name, "transpose", [image]):
        return _swap(checked(image), name or "transpose")


def rot90(image: TensorLike, k: TensorLike = 1, name: str | None = None) -> Tensor:
    """Turn anticlockwise by `k` right angles."""
    with name_scope(name, "rot90", [image, k]) as scope:
        image = checked(image)
        k = convert_to_tensor(k, dtypes.int32, "k")
        k.shape.assert_has_rank(0)
        k = ops.mod(k, 4)
        turns = [
            (ops.equal(k, 1), lambda: _swap(_reverse(image, _COLUMNS))),
            (ops.equal(k, 2), lambda: _reverse(image, _ROWS, _COLUMNS)),
            (ops.equal(k, 3), lambda: _reverse(_swap(image), _COLUMNS)),
        ]
        result = ops.case(turns, lambda: image, exclusive=True, name=scope)
        dims = image.dims or (None,) * 3
        result.set_shape([*dims[:-3], None, None, dims[-1]])
        return result
