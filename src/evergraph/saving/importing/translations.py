"""Ops and attributes of TensorFlow 2, written with the ops of 1.15.

Each function takes a node's inputs, grouped by argument, and its attributes. It returns the node's outputs.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

import evergraph.ops.parsing
import evergraph.ops.tensor_lists  # noqa: F401
from evergraph import ops
from evergraph.graph import Tensor, apply_op, dtypes, nest
from evergraph.graph.signatures import signature_of
from evergraph.ops.core import known_value

Attrs = dict[str, Any]
Build = Callable[..., Any]


class Translation(NamedTuple):
    build: Build
    # For an op that 1.15 has: the later attributes that `build` heeds.
    attrs: tuple[str, ...]


TRANSLATIONS: dict[str, Translation] = {}


def _translates(*op_types: str, attrs: Sequence[str] = ()) -> Callable[[Build], Build]:
    def register(build: Build) -> Build:
        for op_type in op_types:
            TRANSLATIONS[op_type] = Translation(functools.partial(build, op_type), tuple(attrs))
        return build

    return register


def _as_earlier(op_type: str, inputs: Sequence[Any], attrs: Attrs, **changes: object) -> Any:
    """An op of 1.15, with those of `attrs` that it has and that its inputs do not settle."""
    signature = signature_of(op_type)
    assert signature
    settled = {name for argument in signature.inputs for name in (argument.type_attr, argument.count_attr)}
    kept = {name: attrs[name] for name in signature.attrs.keys() - settled if name in attrs}
    return apply_op(op_type, list(inputs), None, **kept | changes)


def _constant(tensor: Tensor, what: str) -> np.ndarray:
    if (value := known_value(tensor)) is None:
        raise ValueError(f"evergraph runs this op of TensorFlow 2 only if {what} is a constant")
    return value


def _refuse(what: str) -> ValueError:
    return ValueError(f"It uses {what}, which TensorFlow 1.15 and evergraph do not have")


def truth(value: Tensor) -> Tensor:
    """A scalar is true unless it is zero or empty, and any other tensor if it has elements."""
    if value.rank:
        return ops.size(value) > 0
    if value.dtype is dtypes.bool:
        return ops.reshape(value, []) if value.rank is None else value
    return ops.not_equal(value, ops.zeros_like(value))


_translates("ToBool")(lambda op_type, attrs, x: truth(x))
_translates("DisableCopyOnRead")(lambda op_type, attrs, variable: [])
_translates("CheckNumericsV2")(lambda op_type, attrs, x: _as_earlier("CheckNumerics", [x], attrs))
_translates("Xlog1py")(lambda op_type, attrs, x, y: ops.multiply_no_nan(ops.log1p(y), x))


@_translates("DeviceIndex")
def _device_index(op_type: str, attrs: Attrs) -> Tensor:
    """The branch for the CPU, or else the default one, runs on every device here."""
    return ops.constant([*attrs["device_names"], "CPU"].index("CPU"))


@_translates("Ndtri", "Erfinv")
def _inverse_normal(op_type: str, attrs: Attrs, x: Tensor) -> Tensor:
    from evergraph.ops.distributions.location_scale import normal_quantile as ndtri

    wide = ops.cast(x, dtypes.float64)
    return ops.cast(ndtri(wide) if op_type == "Ndtri" else ndtri((wide + 1) / 2) / math.sqrt(2), x.dtype)


@_translates("BatchMatMulV3")
def _batch_matmul(op_type: str, attrs: Attrs, *operands: Tensor) -> Tensor:
    return _as_earlier("BatchMatMulV2", [ops.cast(x, attrs["Tout"]) for x in operands], attrs)


@_translates("MatrixDiagV3", "MatrixDiagPartV3", "MatrixSetDiagV3")
def _diagonals(op_type: str, attrs: Attrs, *inputs: Tensor) -> Tensor:
    k = inputs[2 if op_type == "MatrixSetDiagV3" else 1]
    if attrs["align"] != "LEFT_LEFT" and np.ptp(_constant(k, "k")):
        raise _refuse(f"several diagonals with align={attrs['align']}")
    return _as_earlier(op_type.replace("V3", "V2"), inputs, attrs)


@_translates("QuantizeAndDequantizeV4")
def _quantize_and_dequantize(op_type: str, attrs: Attrs, *inputs: Tensor) -> Tensor:
    if attrs["axis"] != -1:
        raise _refuse("the attr 'axis'")
    return _as_earlier("QuantizeAndDequantizeV2", inputs, attrs)


@_translates("TopKV2", attrs=["Tk", "index_type"])
def _top_k(op_type: str, attrs: Attrs, x: Tensor, k: Tensor) -> list[Tensor]:
    values, indices = _as_earlier(op_type, [x, ops.cast(k, dtypes.int32)], attrs)
    return [values, ops.cast(indices, attrs["index_type"])]


@_translates(
    *(f"SparseSegment{kind}{more}" for kind in ("Sum", "Mean", "SqrtN") for more in ("", "WithNumSegments")),
    attrs=["Tsegmentids"],
)
def _sparse_segments(
    op_type: str, attrs: Attrs, data: Tensor, indices: Tensor, ids: Tensor, *count: Tensor
) -> Tensor:
    return _as_earlier(op_type, [data, indices, ops.cast(ids, dtypes.int32), *count], attrs)


@_translates("TensorListGetItem", attrs=["Tshape"])
def _get_item(op_type: str, attrs: Attrs, handle: Tensor, index: Tensor, shape: Tensor) -> Tensor:
    return _as_earlier(op_type, [handle, index, ops.cast(shape, dtypes.int32)], attrs)


@_translates("TensorListSetItem", attrs=["resize_if_index_out_of_bounds"])
def _set_item_and_grow(op_type: str, attrs: Attrs, handle: Tensor, index: Tensor, item: Tensor) -> Tensor:
    size = ops.maximum(apply_op("TensorListLength", [handle]), index + 1)
    return _as_earlier(op_type, [apply_op("TensorListResize", [handle, size]), index, item], attrs)


@_translates("MaxPool", "DepthwiseConv2dNative", attrs=["explicit_paddings"])
def _explicitly_padded(op_type: str, attrs: Attrs, x: Tensor, *filter: Tensor) -> Tensor:
    paddings = np.reshape(attrs["explicit_paddings"], [-1, 2])
    padded = ops.pad(x, paddings, constant_values=0 if filter else x.dtype.min)
    return _as_earlier(op_type, [padded, *filter], attrs, padding="VALID")


@_translates("FusedBatchNormV3", attrs=["exponential_avg_factor", "data_format"])
def _batch_norm(op_type: str, attrs: Attrs, x: Tensor, *statistics: Tensor) -> list[Tensor]:
    """It may have five dimensions, and in training it may give the updated moving averages."""
    is_last, images = attrs["data_format"].endswith("C"), x
    if "D" in attrs["data_format"]:
        sizes = ops.unstack(ops.shape(x), 5)
        depth = 1 if is_last else 2
        images = ops.reshape(x, [*sizes[:depth], sizes[depth] * sizes[depth + 1], *sizes[depth + 2 :]])
    given = [*statistics[:2], *(x[:0] if attrs["is_training"] else x for x in statistics[2:])]
    y, *results = _as_earlier(op_type, [images, *given], attrs, data_format="NHWC" if is_last else "NCHW")
    if attrs["is_training"] and (factor := attrs["exponential_avg_factor"]) != 1:
        results[:2] = (old + factor * (new - old) for old, new in zip(statistics[2:], results))
    return [y if images is x else ops.reshape(y, ops.shape(x)), *results]


@_translates("TensorScatterMax", "TensorScatterMin")
def _scatter_extreme(op_type: str, attrs: Attrs, x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    shape, depth = ops.shape(x), ops.shape(indices)[-1]
    count = ops.reduce_prod(shape[:depth])
    # Gathering the rows' numbers checks the indices.
    rows = ops.gather_nd(ops.reshape(ops.range(count), shape[:depth]), indices)
    is_max = op_type == "TensorScatterMax"
    extremes = (ops.unsorted_segment_max if is_max else ops.unsorted_segment_min)(updates, rows, count)
    return (ops.maximum if is_max else ops.minimum)(x, ops.reshape(extremes, shape))


def _counted(
    attrs: Attrs, leading: Tensor, rows: Tensor, values: Tensor, size: Tensor, weights: Tensor
) -> Tensor:
    """`rows` says to which of the histograms each value belongs, and `leading` is their shape."""
    values, size = ops.cast(values, dtypes.int64), ops.cast(size, dtypes.int64)
    total = ops.reduce_prod(leading) * size
    # A value past the size is left out, and a negative one becomes an index that the sum refuses.
    bins = ops.reshape(
        ops.where_v2(values < 0, total, ops.where_v2(values < size, rows * size + values, -1)), [-1]
    )
    amounts = ops.ones_like(bins, weights.dtype)
    if not attrs["binary_output"]:  # No weights mean ones.
        amounts = ops.concat([ops.reshape(weights, [-1]), amounts], 0)[: ops.size(bins)]
    counts = ops.reshape(ops.unsorted_segment_sum(amounts, bins, total), ops.concat([leading, [size]], 0))
    return ops.sign(counts) if attrs["binary_output"] else counts


@_translates("DenseBincount")
def _bincount(op_type: str, attrs: Attrs, values: Tensor, size: Tensor, weights: Tensor) -> Tensor:
    leading = ops.shape(values, out_type=dtypes.int64)[:-1]
    rows = ops.reshape(ops.range(ops.reduce_prod(leading)), ops.concat([leading, [1]], 0))
    return _counted(attrs, leading, rows, values, size, weights)


@_translates("RaggedBincount")
def _ragged_bincount(
    op_type: str, attrs: Attrs, splits: Tensor, values: Tensor, size: Tensor, weights: Tensor
) -> Tensor:
    rows = ops.searchsorted(splits[1:], ops.range(splits[-1]), "right", dtypes.int64)
    return _counted(attrs, ops.shape(splits, out_type=dtypes.int64) - 1, rows, values, size, weights)


@_translates("ImageProjectiveTransformV3")
def _projective_transform(
    op_type: str, attrs: Attrs, images: Tensor, transforms: Tensor, size: Tensor, fill: Tensor
) -> Tensor:
    if attrs["fill_mode"] != "CONSTANT":
        # Kept as an op that cannot run: it mostly augments images, and runs that go around it still work.
        return images.graph.make_op(
            op_type, [images, transforms, size, fill], [images.dtype], attrs=attrs
        ).outputs[0]
    fill = ops.cast(fill, dtypes.float64)
    shifted = ops.cast(images, dtypes.float64) - fill
    return ops.cast(
        _as_earlier("ImageProjectiveTransformV2", [shifted, transforms, size], attrs) + fill, images.dtype
    )


@_translates("DecodeImage")
def _decode_image(op_type: str, attrs: Attrs, contents: Tensor) -> Tensor:
    options = attrs["channels"] or None, attrs["dtype"]
    return ops.image.decode_image(contents, *options, expand_animations=attrs["expand_animations"])


@_translates("ParseExampleV2")
def _parse_example(
    op_type: str, attrs: Attrs, serialized: Tensor, names: Tensor, *inputs: Any
) -> list[Tensor]:
    sparse_keys, dense_keys, ragged_keys = (_constant(keys, "each key").tolist() for keys in inputs[:3])
    count, defaults = len(sparse_keys), inputs[3]
    indices, values, shapes, dense = apply_op(
        "ParseExample",
        [
            ops.reshape(serialized, [-1]),
            ops.reshape(names, [-1]),
            sparse_keys + ragged_keys,
            dense_keys,
            defaults,
        ],
        sparse_types=attrs["sparse_types"] + attrs["ragged_value_types"],
        dense_shapes=attrs["dense_shapes"],
    )
    splits = [
        ops.searchsorted(places[:, 0], ops.range(shape[0] + 1), out_type=dtype)
        for places, shape, dtype in zip(indices[count:], shapes[count:], attrs["ragged_split_types"])
    ]
    # For one record, as a scalar, the results have no batch axis.
    lost = 1 - (ops.rank(serialized) if serialized.rank is None else serialized.rank)
    if serialized.rank != 1:
        indices, shapes = [x[:, lost:] for x in indices], [x[lost:] for x in shapes]
        dense = [x[0] if serialized.rank == 0 else ops.reshape(x, ops.shape(x)[lost:]) for x in dense]
    return nest.flatten([indices[:count], values[:count], shapes[:count], dense, values[count:], splits])


_PHILOX = 1


@_translates("StatelessRandomGetAlg")
def _algorithm(op_type: str, attrs: Attrs) -> Tensor:
    return ops.constant(_PHILOX)


@_translates("StatelessRandomGetKeyCounter", "StatelessRandomGetKeyCounterAlg")
def _key_and_counter(op_type: str, attrs: Attrs, seed: Tensor) -> list[Tensor]:
    """This op cannot run. The draws look through it for the seed, which the ops of 1.15 scramble alike."""
    op = seed.graph.make_op("StatelessRandomGetKeyCounter", [seed], [dtypes.uint64] * 2, attrs=attrs)
    return [*op.outputs, *[ops.constant(_PHILOX)] * op_type.endswith("Alg")]


@_translates(
    "StatelessRandomNormalV2",
    "StatelessRandomUniformV2",
    "StatelessRandomUniformIntV2",
    "StatelessTruncatedNormalV2",
)
def _stateless_draw(
    op_type: str,
    attrs: Attrs,
    shape: Tensor,
    key: Tensor,
    counter: Tensor,
    algorithm: Tensor,
    *limits: Tensor,
) -> Tensor:
    while counter.op.type in ("Identity", "IdentityN"):
        counter = counter.op.inputs[counter.value_index]
    if counter.op.type != "StatelessRandomGetKeyCounter":
        raise _refuse("a random counter that is not made from a seed")
    return _as_earlier(op_type.removesuffix("V2"), [shape, counter.op.inputs[0], *limits], attrs)
