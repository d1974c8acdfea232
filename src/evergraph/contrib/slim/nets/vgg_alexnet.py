"""VGG, AlexNet and OverFeat: a chain of convolutions and pools, then three dense layers as convolutions."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

from evergraph import ops
from evergraph.contrib.framework.arg_scopes import ArgScope, arg_scope
from evergraph.contrib.layers.assembly import ZEROS
from evergraph.contrib.layers.convolutions import convolution2d as conv2d
from evergraph.contrib.layers.dense import fully_connected
from evergraph.contrib.layers.dropout_flatten import dropout
from evergraph.contrib.layers.pooling import max_pool2d
from evergraph.contrib.layers.regularizers import l2_regularizer
from evergraph.contrib.layers.repetition import repeat
from evergraph.contrib.layers.utils import convert_collection_to_dict
from evergraph.graph import Tensor
from evergraph.variables import variable_scope
from evergraph.variables.initializers import Constant, TruncatedNormal

Network = Callable[..., tuple[Tensor, dict[str, Tensor]]]

_SMALL_START = {"weights_initializer": TruncatedNormal(0.0, 0.005), "biases_initializer": Constant(0.1)}


@dataclasses.dataclass(frozen=True)
class _Chain:
    """Each of `layers` is a scope, a function, its arguments after the input, and its keywords."""

    layers: Sequence[tuple[str, Callable[..., Tensor], tuple[Any, ...], dict[str, Any]]]
    fc6: tuple[int, int]
    head_options: dict[str, Any]

    def logits(self, net: Tensor, num_classes: int, is_training: Any, keep_prob: float) -> Tensor:
        for scope, layer, args, options in self.layers:
            net = layer(net, *args, scope=scope, **options)
        with arg_scope([conv2d], **self.head_options):
            net = conv2d(net, *self.fc6, padding="VALID", scope="fc6")
            net = dropout(net, keep_prob, is_training=is_training, scope="dropout6")
            net = conv2d(net, 4096, 1, scope="fc7")
            net = dropout(net, keep_prob, is_training=is_training, scope="dropout7")
            last = {"biases_initializer": ZEROS} if self.head_options else {}
            return conv2d(net, num_classes, 1, activation_fn=None, normalizer_fn=None, scope="fc8", **last)


def _network(name: str, chain: _Chain, image_size: int) -> Network:
    def network(
        inputs: Tensor,
        num_classes: int = 1000,
        is_training: Any = True,
        dropout_keep_prob: float = 0.5,
        spatial_squeeze: bool = True,
        scope: Any = name,
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """The logits, and each layer's output by its scope."""
        with variable_scope(scope, name, [inputs]) as scope:
            collection = scope.original_name_scope + "_end_points"
            with arg_scope([conv2d, fully_connected, max_pool2d], outputs_collections=collection):
                net = chain.logits(inputs, num_classes, is_training, dropout_keep_prob)
            end_points = convert_collection_to_dict(collection)
            if spatial_squeeze:
                net = end_points[f"{scope.name}/fc8"] = ops.squeeze(net, [1, 2], name="fc8/squeezed")
            return net, end_points

    network.__name__ = network.__qualname__ = name
    vars(network)["default_image_size"] = image_size
    return network


def _vgg(name: str, *repeats: int) -> Network:
    layers: list[Any] = []
    for stage, (count, depth) in enumerate(zip(repeats, (64, 128, 256, 512, 512)), 1):
        layers += [
            (f"conv{stage}", repeat, (count, conv2d, depth, 3), {}),
            (f"pool{stage}", max_pool2d, (2,), {}),
        ]
    return _network(name, _Chain(layers, (4096, 7), {}), 224)


def _five_convolutions(window: int, second: dict[str, str], *depths: int) -> list[Any]:
    return [
        ("conv1", conv2d, (64, 11, 4), {"padding": "VALID"}),
        ("pool1", max_pool2d, (window,), {}),
        ("conv2", conv2d, (depths[0], 5), second),
        ("pool2", max_pool2d, (window,), {}),
        *((f"conv{number}", conv2d, (depth, 3), {}) for number, depth in enumerate(depths[1:], 3)),
        ("pool5", max_pool2d, (window,), {}),
    ]


vgg_a = _vgg("vgg_a", 1, 1, 2, 2, 2)
vgg_d = vgg_16 = _vgg("vgg_16", 2, 2, 3, 3, 3)
vgg_e = vgg_19 = _vgg("vgg_19", 2, 2, 4, 4, 4)
alexnet_v2 = _network(
    "alexnet_v2", _Chain(_five_convolutions(3, {}, 192, 384, 384, 256), (4096, 5), _SMALL_START), 224
)
overfeat = _network(
    "overfeat",
    _Chain(_five_convolutions(2, {"padding": "VALID"}, 256, 512, 1024, 1024), (3072, 6), _SMALL_START),
    231,
)


def _defaults(biases: Any, pools: list[Any]) -> Callable[..., ArgScope]:
    def defaults(weight_decay: float = 0.0005) -> ArgScope:
        """The `arg_scope` with which the network was trained."""
        options = {"weights_regularizer": l2_regularizer(weight_decay), "biases_initializer": biases}
        with (
            arg_scope([conv2d, fully_connected], activation_fn=ops.relu, **options),
            arg_scope([conv2d], padding="SAME"),
            arg_scope(pools, padding="VALID") as scope,
        ):
            return scope

    return defaults


vgg_arg_scope = _defaults(ZEROS, [])
alexnet_v2_arg_scope = _defaults(Constant(0.1), [max_pool2d])
overfeat_arg_scope = _defaults(ZEROS, [max_pool2d])
