"""Residual networks. Version 1 activates after each sum, and version 2 before each unit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from evergraph import ops
from evergraph.contrib.framework.arg_scopes import add_arg_scope, arg_scope
from evergraph.contrib.layers.batch_normalization import batch_norm
from evergraph.contrib.layers.convolutions import convolution2d as conv2d
from evergraph.contrib.layers.dropout_flatten import softmax
from evergraph.contrib.layers.pooling import max_pool2d
from evergraph.contrib.layers.utils import collect_named_outputs, convert_collection_to_dict, last_dimension
from evergraph.contrib.slim.nets.resnet_utils import Block, conv2d_same, stack_blocks_dense, subsample
from evergraph.contrib.slim.nets.vgg_alexnet import Network
from evergraph.graph import Tensor
from evergraph.variables import variable_scope

_BARE = {"activation_fn": None, "normalizer_fn": None}
_UNITS = {50: (3, 4, 6, 3), 101: (3, 4, 23, 3), 152: (3, 8, 36, 3), 200: (3, 24, 36, 3)}


def _bottleneck(version: int) -> Callable[..., Tensor]:
    linear = _BARE if version == 2 else {"activation_fn": None}

    @add_arg_scope
    def bottleneck(
        inputs: Tensor,
        depth: int,
        depth_bottleneck: int,
        stride: int,
        rate: int = 1,
        outputs_collections: Any = None,
        scope: Any = None,
    ) -> Tensor:
        """One unit: a narrow convolution between two pointwise ones, added to the input."""
        with variable_scope(scope, f"bottleneck_v{version}", [inputs]) as scope:
            net = batch_norm(inputs, activation_fn=ops.relu, scope="preact") if version == 2 else inputs
            if depth == last_dimension(inputs.shape, min_rank=4):
                shortcut = subsample(inputs, stride, "shortcut")
            else:
                shortcut = conv2d(net, depth, 1, stride=stride, scope="shortcut", **linear)
            net = conv2d(net, depth_bottleneck, 1, stride=1, scope="conv1")
            net = conv2d_same(net, depth_bottleneck, 3, stride, rate, "conv2")
            net = shortcut + conv2d(net, depth, 1, stride=1, scope="conv3", **linear)
            return collect_named_outputs(
                outputs_collections, scope.name, net if version == 2 else ops.relu(net)
            )

    return bottleneck


class _Family:
    """The functions of one version."""

    def __init__(self, version: int) -> None:
        self.version, self.bottleneck = version, _bottleneck(version)

    def block(self, scope: str, base_depth: int, num_units: int, stride: int) -> Block:
        """A block of bottleneck units, of which the last has the stride."""
        sizes = {"depth": 4 * base_depth, "depth_bottleneck": base_depth}
        return Block(
            scope, self.bottleneck, [sizes | {"stride": s} for s in [1] * (num_units - 1) + [stride]]
        )

    def _root(self, net: Tensor) -> Tensor:
        with arg_scope([conv2d], **(_BARE if self.version == 2 else {})):
            net = conv2d_same(net, 64, 7, stride=2, scope="conv1")
        return max_pool2d(net, 3, stride=2, scope="pool1")

    def network(
        self,
        inputs: Tensor,
        blocks: Sequence[Block],
        num_classes: int | None = None,
        is_training: Any = True,
        global_pool: bool = True,
        output_stride: int | None = None,
        include_root_block: bool = True,
        reuse: Any = None,
        scope: Any = None,
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """The logits, or without `num_classes` the features, and each layer's output by its scope."""
        if include_root_block and output_stride is not None:
            if output_stride % 4:
                raise ValueError(f"The output_stride needs to be a multiple of 4, not {output_stride}.")
            output_stride //= 4
        with variable_scope(scope, f"resnet_v{self.version}", [inputs], reuse=reuse) as scope:
            collection = scope.original_name_scope + "_end_points"
            with (
                arg_scope([conv2d, self.bottleneck, stack_blocks_dense], outputs_collections=collection),
                arg_scope([batch_norm], **({} if is_training is None else {"is_training": is_training})),
            ):
                net = stack_blocks_dense(
                    self._root(inputs) if include_root_block else inputs, blocks, output_stride
                )
                if self.version == 2:
                    net = batch_norm(net, activation_fn=ops.relu, scope="postnorm")
                if global_pool:
                    net = ops.reduce_mean(net, [1, 2], keepdims=True, name="pool5")
                if num_classes is not None:
                    net = conv2d(net, num_classes, 1, scope="logits", **_BARE)
            end_points = convert_collection_to_dict(collection)
            if num_classes is not None:
                end_points["predictions"] = softmax(net, scope="predictions")
            return net, end_points

    vars(network)["default_image_size"] = 224

    def of_depth(self, layers: int) -> Network:
        name = f"resnet_v{self.version}_{layers}"
        stages = zip((1, 2, 3, 4), (64, 128, 256, 512), _UNITS[layers], (2, 2, 2, 1))
        blocks = [self.block(f"block{number}", *sizes) for number, *sizes in stages]

        def network(
            inputs: Tensor,
            num_classes: int | None = None,
            is_training: Any = True,
            global_pool: bool = True,
            output_stride: int | None = None,
            reuse: Any = None,
            scope: Any = name,
        ) -> tuple[Tensor, dict[str, Tensor]]:
            """The published network of this depth."""
            return self.network(
                inputs, blocks, num_classes, is_training, global_pool, output_stride, True, reuse, scope
            )

        network.__name__ = network.__qualname__ = name
        return network


_V1, _V2 = _Family(1), _Family(2)
bottleneck_v1, resnet_v1_block, resnet_v1 = _V1.bottleneck, _V1.block, _V1.network
bottleneck_v2, resnet_v2_block, resnet_v2 = _V2.bottleneck, _V2.block, _V2.network
resnet_v1_50, resnet_v1_101, resnet_v1_152, resnet_v1_200 = map(_V1.of_depth, _UNITS)
resnet_v2_50, resnet_v2_101, resnet_v2_152, resnet_v2_200 = map(_V2.of_depth, _UNITS)
