"""Decoding a serialized Example into named items, each by its own handler."""

from __future__ import annotations

import abc
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from evergraph import graph, ops
from evergraph.ops.parsing import FixedLenFeature, parse_single_example

Parsed = Mapping[str, Any]


class ItemHandler:
    """Makes one item from the parsed features named by `keys`."""

    def __init__(self, keys: Any) -> None:
        self.keys = self._keys = keys if isinstance(keys, list | tuple) else [keys]

    def tensors_to_item(self, keys_to_tensors: Parsed) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no tensors_to_item")


class ItemHandlerCallback(ItemHandler):
    """The item is what `func` makes of the dictionary of features."""

    def __init__(self, keys: Any, func: Callable[[Parsed], Any]) -> None:
        super().__init__(keys)
        self._func = func

    def tensors_to_item(self, keys_to_tensors: Parsed) -> Any:
        return self._func(keys_to_tensors)


def _dense(value: Any, default: Any = 0) -> Any:
    is_sparse = isinstance(value, graph.SparseTensor)
    return ops.sparse.to_dense(value, default) if is_sparse else value


class Tensor(ItemHandler):
    """A feature as a dense tensor, in `shape` or in the shape that the features `shape_keys` hold."""

    def __init__(
        self, tensor_key: str, shape_keys: Any = None, shape: Any = None, default_value: Any = 0
    ) -> None:
        if shape_keys and shape is not None:
            raise ValueError("Cannot specify both shape_keys and shape parameters.")
        super().__init__([tensor_key, *graph.nest.flatten(shape_keys or [])])
        self._shape, self._default_value = shape, default_value

    def tensors_to_item(self, keys_to_tensors: Parsed) -> Any:
        value, *sizes = (keys_to_tensors[key] for key in self.keys)
        shape = ops.reshape(ops.stack(list(map(_dense, sizes))), [-1]) if sizes else self._shape
        value = _dense(value, self._default_value)
        return value if shape is None else ops.reshape(value, shape)


class LookupTensor(Tensor):
    """What `table` holds for each value of a feature."""

    def __init__(
        self, tensor_key: str, table: Any, shape_keys: Any = None, shape: Any = None, default_value: Any = ""
    ) -> None:
        super().__init__(tensor_key, shape_keys, shape, default_value)
        self._table = table

    def tensors_to_item(self, keys_to_tensors: Parsed) -> graph.Tensor:
        return self._table.lookup(super().tensors_to_item(keys_to_tensors))


class BackupHandler(ItemHandler):
    """The item of `handler`, or where that is empty the item of `backup`."""

    def __init__(self, handler: ItemHandler, backup: ItemHandler) -> None:
        if not isinstance(handler, ItemHandler) or not isinstance(backup, ItemHandler):
            raise ValueError(f"Both handlers must be of type ItemHandler, got {handler!r} and {backup!r}")
        super().__init__([*handler.keys, *backup.keys])
        self._handler, self._backup = handler, backup

    def tensors_to_item(self, keys_to_tensors: Parsed) -> graph.Tensor:
        item = self._handler.tensors_to_item(keys_to_tensors)
        return ops.cond(
            ops.size(item) > 0, lambda: item, lambda: self._backup.tensors_to_item(keys_to_tensors)
        )


class SparseTensor(ItemHandler):
    """A sparse tensor from one feature with its positions and one with its values."""

    def __init__(
        self,
        indices_key: str | None = None,
        values_key: str | None = None,
        shape_key: str | None = None,
        shape: Any = None,
        densify: bool = False,
        default_value: Any = 0,
    ) -> None:
        super().__init__([indices_key or "indices", values_key or "values", *filter(None, [shape_key])])
        self._shape, self._densify, self._default_value = shape, densify, default_value

    def tensors_to_item(self, keys_to_tensors: Parsed) -> graph.Tensor | graph.SparseTensor:
        positions, values, *stored_shape = (keys_to_tensors[key] for key in self.keys)
        shape = _dense(stored_shape[0]) if stored_shape else self._shape or positions.dense_shape
        last = ops.cast(positions.values, graph.dtypes.int64)[:, None]
        item = graph.SparseTensor(ops.concat([positions.indices[:, :-1], last], 1), values.values, shape)
        return _dense(item, self._default_value) if self._densify else item


class BoundingBox(ItemHandler):
    """A row for each box, from four features with one coordinate each."""

    def __init__(self, keys: Sequence[str] | None = None, prefix: str = "") -> None:
        keys = ["ymin", "xmin", "ymax", "xmax"] if keys is None else keys
        if len(keys) != 4:
            raise ValueError(f"BoundingBox expects 4 keys but got {len(keys)}")
        super().__init__([prefix + key for key in keys])

    def tensors_to_item(self, keys_to_tensors: Parsed) -> Any:
        return ops.stack([_dense(keys_to_tensors[key]) for key in self.keys], 1)


class Image(ItemHandler):
    """An image: plain values if its format is "raw", and otherwise whatever its bytes turn out to be."""

    def __init__(
        self,
        image_key: str | None = None,
        format_key: str | None = None,
        shape: Any = None,
        channels: int = 3,
        dtype: Any = graph.dtypes.uint8,
        repeated: bool = False,
        dct_method: str = "",
    ) -> None:
        super().__init__([image_key or "image/encoded", format_key or "image/format"])
        self._shape, self._channels, self._dtype = shape, channels, dtype
        self._repeated, self._dct_method = repeated, dct_method

    def _decode(self, content: Any, image_format: Any) -> Any:
        def encoded() -> Any:
            image = ops.cond(
                ops.equal(ops.strings.substr(content, 0, 3), b"\xff\xd8\xff"),
                lambda: ops.image.decode_jpeg(content, self._channels, dct_method=self._dct_method),
                lambda: ops.image.decode_image(content, self._channels),
            )
            return ops.cast(image, self._dtype)

        is_raw = ops.equal(image_format, "raw") | ops.equal(image_format, "RAW")
        image = ops.cond(is_raw, lambda: ops.parsing.decode_raw(content, self._dtype), encoded)
        if self._shape is not None:
            return ops.reshape(image, self._shape)
        image.set_shape([None, None, self._channels])
        return image

    def tensors_to_item(self, keys_to_tensors: Parsed) -> Any:
        content, image_format = (keys_to_tensors[key] for key in self.keys)
        if self._repeated:
            return ops.map_fn(lambda each: self._decode(each, image_format), content, dtype=self._dtype)
        return self._decode(content, image_format)


class DataDecoder(abc.ABC):
    """Turns a record into named items."""

    @abc.abstractmethod
    def decode(self, data: Any, items: Sequence[str]) -> list[Any]:
        """The tensor of each of `items`."""

    @abc.abstractmethod
    def list_items(self) -> list[str]:
        """The names that `decode` knows."""


class TFExampleDecoder(DataDecoder):
    """Parses the features `keys_to_features`, and hands them to the handler of each item."""

    def __init__(self, keys_to_features: Parsed, items_to_handlers: Mapping[str, ItemHandler]) -> None:
        self._keys_to_features, self._items_to_handlers = keys_to_features, items_to_handlers

    def list_items(self) -> list[str]:
        return list(self._items_to_handlers)

    def decode(self, serialized_example: Any, items: Sequence[str] | None = None) -> list[Any]:
        """The `items` of one example, by default all."""
        parsed = parse_single_example(serialized_example, self._keys_to_features)
        for key, feature in sorted(self._keys_to_features.items()):
            if isinstance(feature, FixedLenFeature):
                parsed[key] = ops.reshape(parsed[key], feature.shape)
        handlers = [self._items_to_handlers[item] for item in items or self.list_items()]
        return [handler.tensors_to_item({key: parsed[key] for key in handler.keys}) for handler in handlers]
