"""Inception 1 to 3: the bodies built from their tables, and the heads."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

from evergraph import ops
from evergraph.contrib.framework.arg_scopes import ArgScope, arg_scope
from evergraph.contrib.layers.batch_normalization import batch_norm
from evergraph.contrib.layers.convolutions import convolution2d as conv2d, separable_convolution2d
from evergraph.contrib.layers.dense import fully_connected
from evergraph.contrib.layers.dropout_flatten import dropout, softmax
from evergraph.contrib.layers.initializers import variance_scaling_initializer
from evergraph.contrib.layers.pooling import avg_pool2d, max_pool2d
from evergraph.contrib.layers.regularizers import l2_regularizer
from evergraph.contrib.slim.nets.inception_tables import SEPARABLE_STEM, V1, V2, V3, Body, LayerSpec
from evergraph.graph import GraphKeys, Tensor
from evergraph.variables import variable_scope
from evergraph.variables.initializers import TruncatedNormal

Outputs = tuple[Tensor, dict[str, Tensor]]


@dataclasses.dataclass(frozen=True)
class _Builder:
    min_depth: int = 1
    multiplier: float = 1.0

    def __post_init__(self) -> None:
        if self.multiplier <= 0:
            raise ValueError(f"depth_multiplier is not greater than zero: {self.multiplier}")

    def step(self, net: Tensor, step: Any) -> Tensor:
        if isinstance(step, tuple):
            return ops.concat([self.step(net, each) for each in step], 3)
        options = {"stride": step.stride, "padding": step.padding, "scope": step.name}
        if step.depth is None:
            return (max_pool2d if step.name.startswith("Max") else avg_pool2d)(net, step.window, **options)
        if step.stddev is not None:
            options["weights_initializer"] = TruncatedNormal(0.0, step.stddev)
        depth = max(int(step.depth * self.multiplier), self.min_depth)
        if step is SEPARABLE_STEM:
            return separable_convolution2d(
                net, depth, step.window, depth_multiplier=min(depth // 3, 8), **options
            )
        return conv2d(net, depth, step.window, **options)

    def _branch(self, net: Tensor, number: int, steps: list[Any]) -> Tensor:
        with variable_scope(f"Branch_{number}"):
            for step in steps:
                net = self.step(net, step)
        return net

    def body(self, net: Tensor, body: Body, last: str, scope: Any, default_name: str) -> Outputs:
        if last not in body:
            raise ValueError(f"Unknown final endpoint {last}: choose from {list(body)}")
        end_points = {}
        with variable_scope(scope, default_name, [net]):
            for name, stage in body.items():
                if isinstance(stage, LayerSpec):
                    net = self.step(net, stage)
                else:
                    with variable_scope(name):
                        net = ops.concat([self._branch(net, *each) for each in enumerate(stage)], 3)
                end_points[name] = net
                if name == last:
                    break
        return net, end_points


@contextlib.contextmanager
def _model(scope: Any, default_name: str, inputs: Tensor, reuse: Any, is_training: Any) -> Iterator[Any]:
    with (
        variable_scope(scope, default_name, [inputs], reuse=reuse) as scope,
        arg_scope([batch_norm, dropout], is_training=is_training),
    ):
        yield scope


def _fitted(net: Tensor, side: int) -> tuple[list[int], str]:
    """A square window, made smaller for a small input, and the same as part of a name."""
    sizes: list[Any] = net.shape.as_list()[1:3]
    window = [side, side] if None in sizes else [min(size, side) for size in sizes]
    return window, "{}x{}".format(*window)


def _logits(net: Tensor, num_classes: int, squeeze: bool, scope: str, **options: Any) -> Tensor:
    net = conv2d(net, num_classes, 1, activation_fn=None, normalizer_fn=None, scope=scope, **options)
    return ops.squeeze(net, [1, 2], name="SpatialSqueeze") if squeeze else net


def _head(net: Tensor, side: int, num_classes: int, keep_prob: float, squeeze: bool) -> tuple[Tensor, Tensor]:
    with variable_scope("Logits"):
        window, label = _fitted(net, side)
        net = avg_pool2d(net, window, padding="VALID", scope=f"AvgPool_1a_{label}")
        features = dropout(net, keep_prob=keep_prob, scope="Dropout_1b")
        return features, _logits(features, num_classes, squeeze, "Conv2d_1c_1x1")


def inception_v1_base(
    inputs: Tensor, final_endpoint: str = "Mixed_5c", scope: Any = "InceptionV1"
) -> Outputs:
    """The body of Inception 1 up to `final_endpoint`, and the output of each stage."""
    with arg_scope([conv2d], weights_initializer=TruncatedNormal(0.0, 0.01)):
        return _Builder().body(inputs, V1, final_endpoint, scope, "InceptionV1")


def inception_v2_base(
    inputs: Tensor,
    final_endpoint: str = "Mixed_5c",
    min_depth: int = 16,
    depth_multiplier: float = 1.0,
    scope: Any = None,
) -> Outputs:
    """The body of Inception 2 up to `final_endpoint`, and the output of each stage."""
    return _Builder(min_depth, depth_multiplier).body(inputs, V2, final_endpoint, scope, "InceptionV2")


def inception_v3_base(
    inputs: Tensor,
    final_endpoint: str = "Mixed_7c",
    min_depth: int = 16,
    depth_multiplier: float = 1.0,
    scope: Any = None,
) -> Outputs:
    """The body of Inception 3 up to `final_endpoint`, and the output of each stage."""
    return _Builder(min_depth, depth_multiplier).body(inputs, V3, final_endpoint, scope, "InceptionV3")


def inception_v1(
    inputs: Tensor,
    num_classes: int = 1000,
    is_training: Any = True,
    dropout_keep_prob: float = 0.8,
    prediction_fn: Callable[..., Tensor] = softmax,
    spatial_squeeze: bool = True,
    reuse: Any = None,
    scope: Any = "InceptionV1",
) -> Outputs:
    """The logits of GoogLeNet, and the output of each stage."""
    with _model(scope, "InceptionV1", inputs, reuse, is_training) as scope:
        net, end_points = inception_v1_base(inputs, scope=scope)
        with variable_scope("Logits"):
            net = avg_pool2d(net, 7, stride=1, scope="MaxPool_0a_7x7")
            net = dropout(net, dropout_keep_prob, scope="Dropout_0b")
            logits = _logits(net, num_classes, spatial_squeeze, "Conv2d_0c_1x1")
            return logits, end_points | {
                "Logits": logits,
                "Predictions": prediction_fn(logits, scope="Predictions"),
            }


def inception_v2(
    inputs: Tensor,
    num_classes: int = 1000,
    is_training: Any = True,
    dropout_keep_prob: float = 0.8,
    min_depth: int = 16,
    depth_multiplier: float = 1.0,
    prediction_fn: Callable[..., Tensor] = softmax,
    spatial_squeeze: bool = True,
    reuse: Any = None,
    scope: Any = "InceptionV2",
) -> Outputs:
    """The logits of Inception 2, and the output of each stage."""
    with _model(scope, "InceptionV2", inputs, reuse, is_training) as scope:
        net, end_points = inception_v2_base(inputs, "Mixed_5c", min_depth, depth_multiplier, scope)
        _, logits = _head(net, 7, num_classes, dropout_keep_prob, spatial_squeeze)
        return logits, end_points | {
            "Logits": logits,
            "Predictions": prediction_fn(logits, scope="Predictions"),
        }


def _auxiliary_logits(net: Tensor, builder: _Builder, num_classes: int, squeeze: bool) -> Tensor:
    with variable_scope("AuxLogits"):
        net = builder.step(net, LayerSpec("AvgPool_1a_5x5", stride=3, padding="VALID"))
        net = builder.step(net, LayerSpec("Conv2d_1b_1x1", 128))
        net = builder.step(
            net, LayerSpec(f"Conv2d_2a_{_fitted(net, 5)[1]}", 768, padding="VALID", stddev=0.01)
        )
        return _logits(
            net, num_classes, squeeze, "Conv2d_2b_1x1", weights_initializer=TruncatedNormal(0.0, 0.001)
        )


def inception_v3(
    inputs: Tensor,
    num_classes: int = 1000,
    is_training: Any = True,
    dropout_keep_prob: float = 0.8,
    min_depth: int = 16,
    depth_multiplier: float = 1.0,
    prediction_fn: Callable[..., Tensor] = softmax,
    spatial_squeeze: bool = True,
    reuse: Any = None,
    scope: Any = "InceptionV3",
) -> Outputs:
    """The logits of Inception 3, and the output of each stage, with "AuxLogits" from part of the way."""
    with _model(scope, "InceptionV3", inputs, reuse, is_training) as scope:
        net, end_points = inception_v3_base(inputs, "Mixed_7c", min_depth, depth_multiplier, scope)
        builder = _Builder(min_depth, depth_multiplier)
        end_points["AuxLogits"] = _auxiliary_logits(
            end_points["Mixed_6e"], builder, num_classes, spatial_squeeze
        )
        end_points["PreLogits"], logits = _head(net, 8, num_classes, dropout_keep_prob, spatial_squeeze)
        return logits, end_points | {
            "Logits": logits,
            "Predictions": prediction_fn(logits, scope="Predictions"),
        }


vars(inception_v1)["default_image_size"] = vars(inception_v2)["default_image_size"] = 224
vars(inception_v3)["default_image_size"] = 299


def _defaults(weight_decay: float, collection: str, normalize: bool = True, **normalizing: Any) -> ArgScope:
    collections = {"beta": None, "gamma": None, "moving_mean": [collection], "moving_variance": [collection]}
    usual = {"decay": 0.9997, "epsilon": 0.001, "updates_collections": GraphKeys.UPDATE_OPS}
    with (
        arg_scope([conv2d, fully_connected], weights_regularizer=l2_regularizer(weight_decay)),
        arg_scope(
            [conv2d],
            weights_initializer=variance_scaling_initializer(),
            activation_fn=ops.relu,
            normalizer_fn=batch_norm if normalize else None,
            normalizer_params=usual | normalizing | {"variables_collections": collections}
            if normalize
            else {},
        ) as scope,
    ):
        return scope


def inception_v1_arg_scope(
    weight_decay: float = 0.00004, use_batch_norm: bool = True, batch_norm_var_collection: str = "moving_vars"
) -> ArgScope:
    """The `arg_scope` with which Inception 1 was trained."""
    return _defaults(weight_decay, batch_norm_var_collection, use_batch_norm)


def inception_v2_arg_scope(
    weight_decay: float = 0.00004, batch_norm_var_collection: str = "moving_vars"
) -> ArgScope:
    """The `arg_scope` with which Inception 2 was trained."""
    return _defaults(weight_decay, batch_norm_var_collection)


def inception_v3_arg_scope(
    weight_decay: float = 0.00004,
    batch_norm_var_collection: str = "moving_vars",
    batch_norm_decay: float = 0.9997,
    batch_norm_epsilon: float = 0.001,
    updates_collections: Any = GraphKeys.UPDATE_OPS,
    use_fused_batchnorm: bool = True,
) -> ArgScope:
    """The `arg_scope` with which Inception 3 was trained."""
    return _defaults(
        weight_decay,
        batch_norm_var_collection,
        decay=batch_norm_decay,
        epsilon=batch_norm_epsilon,
        updates_collections=updates_collections,
        fused=use_fused_batchnorm,
    )
