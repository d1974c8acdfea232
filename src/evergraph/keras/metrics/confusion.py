"""Metrics that are made from a confusion matrix: counts, precision, recall and intersection over union."""

from __future__ import annotations

from typing import Any, ClassVar

from evergraph import ops
from evergraph.graph import DType, Tensor, TensorLike, convert_to_tensor, dtypes
from evergraph.keras.metrics.base import Metric, Update, returns_its_writes
from evergraph.keras.metrics.counts import (
    NEG_INF,
    ConfusionMatrix,
    Thresholds,
    parse_init_thresholds,
    update_confusion_matrix_variables,
)


def share(hits: TensorLike, misses: TensorLike) -> Tensor:
    return ops.div_no_nan(hits, hits + misses)


class AtThresholds(Metric):
    """A metric with a vector of counts, one for each threshold, for each outcome in `_counted`."""

    _counted: ClassVar[dict[str, str]]  # from a variable's name to its outcome
    top_k: int | None = None
    class_id: int | None = None

    def _make_counts(self, thresholds: list[float]) -> None:
        self.thresholds = thresholds
        for name in self._counted:
            setattr(self, name, self.add_weight(name, (len(thresholds),), initializer="zeros"))

    @returns_its_writes
    def update_state(
        self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike = None
    ) -> Update:
        counts = {ConfusionMatrix(outcome): getattr(self, name) for name, outcome in self._counted.items()}
        return update_confusion_matrix_variables(
            counts, y_true, y_pred, self.thresholds, self.top_k, self.class_id, sample_weight
        )

    def _scalar_if_one(self, values: TensorLike) -> Tensor:
        return convert_to_tensor(values[0] if len(self.thresholds) == 1 else values)


class _Count(AtThresholds):
    def __init__(
        self, thresholds: Thresholds | None = None, name: str | None = None, dtype: DType | str | None = None
    ) -> None:
        super().__init__(name, dtype)
        self.init_thresholds = thresholds
        self._make_counts(parse_init_thresholds(thresholds))

    def result(self) -> Tensor:
        return self._scalar_if_one(self.accumulator)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"thresholds": self.init_thresholds}


class TruePositives(_Count):
    """The weighted count of true labels whose prediction is above the threshold."""

    _counted = {"accumulator": "tp"}


class FalsePositives(_Count):
    """The weighted count of false labels whose prediction is above the threshold."""

    _counted = {"accumulator": "fp"}


class TrueNegatives(_Count):
    """The weighted count of false labels whose prediction is not above the threshold."""

    _counted = {"accumulator": "tn"}


class FalseNegatives(_Count):
    """The weighted count of true labels whose prediction is not above the threshold."""

    _counted = {"accumulator": "fn"}


class _Share(AtThresholds):
    def __init__(
        self,
        thresholds: Thresholds | None = None,
        top_k: int | None = None,
        class_id: int | None = None,
        name: str | None = None,
        dtype: DType | str | None = None,
    ) -> None:
        super().__init__(name, dtype)
        self.init_thresholds, self.top_k, self.class_id = thresholds, top_k, class_id
        self._make_counts(parse_init_thresholds(thresholds, 0.5 if top_k is None else NEG_INF))

    def result(self) -> Tensor:
        return self._scalar_if_one(share(*(getattr(self, name) for name in self._counted)))

    def get_config(self) -> dict[str, Any]:
        own = {"thresholds": self.init_thresholds, "top_k": self.top_k, "class_id": self.class_id}
        return super().get_config() | own


class Precision(_Share):
    """The share of the positive predictions that are right."""

    _counted = {"true_positives": "tp", "false_positives": "fp"}


class Recall(_Share):
    """The share of the true labels that are predicted."""

    _counted = {"true_positives": "tp", "false_negatives": "fn"}


def _flat(values: Tensor) -> Tensor:
    return values if values.rank == 1 else ops.reshape(values, [-1])


class MeanIoU(Metric):
    """The mean intersection over union of the classes that occur. Predictions are class numbers."""

    def __init__(self, num_classes: int, name: str | None = None, dtype: DType | str | None = None) -> None:
        super().__init__(name, dtype)
        self.num_classes = num_classes
        self.total_cm = self.add_weight(
            "total_confusion_matrix", (num_classes, num_classes), initializer="zeros", dtype=dtypes.float64
        )

    @returns_its_writes
    def update_state(
        self, y_true: TensorLike, y_pred: TensorLike, sample_weight: TensorLike = None
    ) -> Update:
        labels, guesses = (_flat(ops.cast(y, self.dtype)) for y in (y_true, y_pred))
        weights = None if sample_weight is None else _flat(convert_to_tensor(sample_weight))
        batch = ops.confusion_matrix(labels, guesses, self.num_classes, dtypes.float64, weights=weights)
        return self.total_cm.assign_add(batch)

    def result(self) -> Tensor:
        predicted, actual = (ops.cast(ops.reduce_sum(self.total_cm, axis), self.dtype) for axis in (0, 1))
        both = ops.cast(ops.diag_part(self.total_cm), self.dtype)
        either = predicted + actual - both
        classes = ops.reduce_sum(ops.cast(ops.not_equal(either, 0), self.dtype))
        return ops.div_no_nan(ops.reduce_sum(ops.div_no_nan(both, either), name="mean_iou"), classes)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"num_classes": self.num_classes}
