"""The bodies of Inception 1 to 3, as data. Names are those of the published checkpoints, slips included."""

from __future__ import annotations

import dataclasses
import re
from typing import Any


@dataclasses.dataclass(frozen=True)
class LayerSpec:
    """A convolution, or without `depth` a pool. `stddev` is that of its first weights, if it has its own."""

    name: str
    depth: int | None = None
    stride: int = 1
    padding: str = "SAME"
    stddev: float | None = None
    size: int | None = None

    @property
    def window(self) -> Any:
        return self.size or [int(side) for side in re.findall(r"\d+", self.name)[-2:]]


# A branch is a list of steps, where a tuple of steps runs side by side. A stage is a step or has branches.
Branches = list[list[Any]]
Body = dict[str, LayerSpec | Branches]


def _conv(label: str, depth: int, *args: Any, **options: Any) -> LayerSpec:
    return LayerSpec(f"Conv2d_{label}", depth, *args, **options)


def _convs(windows: str, *depths: int, first_stddev: float | None = None) -> list[Any]:
    """A branch of convolutions named 0a, 0b and so on."""
    return [
        _conv(f"0{letter}_{window}", depth, stddev=first_stddev if letter == "a" else None)
        for letter, window, depth in zip("abcde", windows.split(), depths)
    ]


def _pooled(kind: str, depth: int, stddev: float | None = None) -> list[Any]:
    return [LayerSpec(f"{kind}Pool_0a_3x3"), _conv("0b_1x1", depth, stddev=stddev)]


def _named(*steps: LayerSpec) -> Body:
    return {step.name: step for step in steps}


def _mixed_1(a: int, b1: int, b2: int, c1: int, c2: int, d: int, third: str = "0b_3x3") -> Branches:
    return [
        _convs("1x1", a),
        _convs("1x1 3x3", b1, b2),
        [*_convs("1x1", c1), _conv(third, c2)],
        _pooled("Max", d),
    ]


_STEM = _named(
    LayerSpec("MaxPool_2a_3x3", stride=2),
    _conv("2b_1x1", 64),
    _conv("2c_3x3", 192),
    LayerSpec("MaxPool_3a_3x3", stride=2),
)

V1: Body = {
    **_named(_conv("1a_7x7", 64, 2)),
    **_STEM,
    "Mixed_3b": _mixed_1(64, 96, 128, 16, 32, 32),
    "Mixed_3c": _mixed_1(128, 128, 192, 32, 96, 64),
    **_named(LayerSpec("MaxPool_4a_3x3", stride=2)),
    "Mixed_4b": _mixed_1(192, 96, 208, 16, 48, 64),
    "Mixed_4c": _mixed_1(160, 112, 224, 24, 64, 64),
    "Mixed_4d": _mixed_1(128, 128, 256, 24, 64, 64),
    "Mixed_4e": _mixed_1(112, 144, 288, 32, 64, 64),
    "Mixed_4f": _mixed_1(256, 160, 320, 32, 128, 128),
    **_named(LayerSpec("MaxPool_5a_2x2", stride=2)),
    "Mixed_5b": _mixed_1(256, 160, 320, 32, 128, 128, third="0a_3x3"),
    "Mixed_5c": _mixed_1(384, 192, 384, 48, 128, 128),
}


def _mixed_2(a: int, b1: int, b2: int, c1: int, c2: int, d: int, pool: str = "Avg") -> Branches:
    return [
        _convs("1x1", a),
        _convs("1x1 3x3", b1, b2, first_stddev=0.09),
        _convs("1x1 3x3 3x3", c1, c2, c2, first_stddev=0.09),
        _pooled(pool, d, 0.1),
    ]


def _halving_2(a1: int, a2: int, b1: int, b2: int) -> Branches:
    return [
        [*_convs("1x1", a1, first_stddev=0.09), _conv("1a_3x3", a2, 2)],
        [*_convs("1x1 3x3", b1, b2, first_stddev=0.09), _conv("1a_3x3", b2, 2)],
        [LayerSpec("MaxPool_1a_3x3", stride=2)],
    ]


SEPARABLE_STEM = _conv("1a_7x7", 64, 2, stddev=1.0)

V2: Body = {
    **_named(SEPARABLE_STEM),
    **_STEM,
    "Conv2d_2b_1x1": _conv("2b_1x1", 64, stddev=0.1),
    "Mixed_3b": _mixed_2(64, 64, 64, 64, 96, 32),
    "Mixed_3c": _mixed_2(64, 64, 96, 64, 96, 64),
    "Mixed_4a": _halving_2(128, 160, 64, 96),
    "Mixed_4b": _mixed_2(224, 64, 96, 96, 128, 128),
    "Mixed_4c": _mixed_2(192, 96, 128, 96, 128, 128),
    "Mixed_4d": _mixed_2(160, 128, 160, 128, 160, 96),
    "Mixed_4e": _mixed_2(96, 128, 192, 160, 192, 96),
    "Mixed_5a": _halving_2(128, 192, 192, 256),
    "Mixed_5b": _mixed_2(352, 192, 320, 160, 224, 128),
    "Mixed_5c": _mixed_2(352, 192, 320, 192, 224, 128, pool="Max"),
}


def _mixed_35(pooled: int, second: list[Any] | None = None) -> Branches:
    second = second or _convs("1x1 5x5", 48, 64)
    return [_convs("1x1", 64), second, _convs("1x1 3x3 3x3", 64, 96, 96), _pooled("Avg", pooled)]


def _mixed_17(n: int) -> Branches:
    long = _convs("1x1 7x1 1x7 7x1 1x7", n, n, n, n, 192)
    return [_convs("1x1", 192), _convs("1x1 1x7 7x1", n, n, 192), long, _pooled("Avg", 192)]


def _mixed_8(upright: str) -> Branches:
    return [
        _convs("1x1", 320),
        [*_convs("1x1", 384), (_conv("0b_1x3", 384), _conv(upright, 384))],
        [*_convs("1x1 3x3", 448, 384), (_conv("0c_1x3", 384), _conv("0d_3x1", 384))],
        _pooled("Avg", 192),
    ]


_HALVE: dict[str, Any] = {"stride": 2, "padding": "VALID"}

V3: Body = {
    **_named(
        _conv("1a_3x3", 32, **_HALVE),
        _conv("2a_3x3", 32, padding="VALID"),
        _conv("2b_3x3", 64),
        LayerSpec("MaxPool_3a_3x3", **_HALVE),
        _conv("3b_1x1", 80, padding="VALID"),
        _conv("4a_3x3", 192, padding="VALID"),
        LayerSpec("MaxPool_5a_3x3", **_HALVE),
    ),
    "Mixed_5b": _mixed_35(32),
    "Mixed_5c": _mixed_35(64, [_conv("0b_1x1", 48), LayerSpec("Conv_1_0c_5x5", 64)]),
    "Mixed_5d": _mixed_35(64),
    "Mixed_6a": [
        [_conv("1a_1x1", 384, size=3, **_HALVE)],
        [*_convs("1x1 3x3", 64, 96), _conv("1a_1x1", 96, size=3, **_HALVE)],
        [LayerSpec("MaxPool_1a_3x3", **_HALVE)],
    ],
    "Mixed_6b": _mixed_17(128),
    "Mixed_6c": _mixed_17(160),
    "Mixed_6d": _mixed_17(160),
    "Mixed_6e": _mixed_17(192),
    "Mixed_7a": [
        [*_convs("1x1", 192), _conv("1a_3x3", 320, **_HALVE)],
        [*_convs("1x1 1x7 7x1", 192, 192, 192), _conv("1a_3x3", 192, **_HALVE)],
        [LayerSpec("MaxPool_1a_3x3", **_HALVE)],
    ],
    "Mixed_7b": _mixed_8("0b_3x1"),
    "Mixed_7c": _mixed_8("0c_3x1"),
}
