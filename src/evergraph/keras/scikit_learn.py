"""Keras models as scikit-learn estimators."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from evergraph.keras.engine.model import Model
from evergraph.keras.engine.sequential import Sequential
from evergraph.keras.losses import CategoricalCrossentropy
from evergraph.keras.utils.np_utils import to_categorical
from evergraph.platform.arguments import fn_args

if TYPE_CHECKING:
    from sklearn.utils import Tags

    from evergraph.keras.callbacks import History


class BaseWrapper:
    """Each `fit` trains a new model from `build_fn`, or from a subclass's `__call__`.

    `sk_params` are arguments of that function and of the model's `fit`, `predict` and `evaluate`.
    """

    # Programs set this for the tools that ask for it.
    _estimator_type: str | None = None

    def __init__(self, build_fn: Callable[..., Model] | None = None, **sk_params: Any) -> None:
        self.build_fn, self.sk_params = build_fn, sk_params
        self.check_params(sk_params)

    def _builder(self) -> Callable[..., Model]:
        if self.build_fn is not None:
            return self.build_fn
        if not callable(self):
            raise TypeError(
                f"{type(self).__name__} needs a `build_fn`, or a subclass that defines `__call__`."
            )
        return self

    def check_params(self, params: Mapping[str, Any]) -> None:
        """Raise ValueError for a parameter that nothing takes."""
        takers: list[Callable] = [self._builder(), Sequential.fit, Sequential.predict, Sequential.evaluate]
        legal = {"nb_epoch", *(name for taker in takers for name in fn_args(taker))}
        if illegal := [name for name in params if name not in legal]:
            raise ValueError(
                f"{illegal[0]} is not a legal parameter: neither `build_fn` nor the model takes it."
            )

    def get_params(self, deep: bool = True, **params: object) -> dict[str, Any]:
        """All the parameters, `build_fn` among them."""
        return {**self.sk_params, "build_fn": self.build_fn}

    def set_params(self, **params: Any) -> Self:
        """Change parameters for the next `fit`."""
        self.build_fn = params.pop("build_fn", self.build_fn)
        self.check_params(params)
        self.sk_params.update(params)
        return self

    def filter_sk_params(
        self, fn: Callable[..., object], override: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        """The parameters that `fn` names, and over them `override`."""
        return {name: self.sk_params[name] for name in fn_args(fn) if name in self.sk_params} | dict(
            override or {}
        )

    def _targets(self, y: ArrayLike) -> ArrayLike:
        loss = self.model.loss
        name = getattr(loss, "__name__", loss)
        is_categorical = isinstance(loss, CategoricalCrossentropy) or name == "categorical_crossentropy"
        return (
            to_categorical(y, getattr(self, "n_classes_", None)) if is_categorical and np.ndim(y) != 2 else y
        )

    def fit(self, x: ArrayLike, y: ArrayLike, **kwargs: Any) -> History:
        """Build a model and train it. The result is Keras's history, not the estimator."""
        self.model = self._builder()(**self.filter_sk_params(self._builder()))
        # Callbacks keep state, which must not pass from one fold to the next.
        settings = copy.deepcopy(self.filter_sk_params(Sequential.fit))
        return self.model.fit(x, self._targets(y), **settings | kwargs)

    def _outputs(self, x: ArrayLike, kwargs: Mapping[str, Any]) -> np.ndarray:
        return self.model.predict(x, **self.filter_sk_params(Sequential.predict, kwargs))

    def _results(self, x: ArrayLike, y: ArrayLike, kwargs: Mapping[str, Any]) -> dict[str, float]:
        values: Any = self.model.evaluate(x, y, **self.filter_sk_params(Sequential.evaluate, kwargs))
        return dict(zip(self.model.metrics_names, values if isinstance(values, list) else [values]))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model")

    def __sklearn_tags__(self) -> Tags:
        from sklearn.utils import Tags, TargetTags

        # An integer `cv` did not stratify these, and must give the same folds. Today's scorers, which get a
        # fitted estimator, pick the positive class's column only from a classifier.
        kind = self._estimator_type or ("classifier" if hasattr(self, "classes_") else None)
        return Tags(estimator_type=kind, target_tags=TargetTags(required=True))


class KerasClassifier(BaseWrapper):
    """A classifier for labels of any kind, or for one-hot rows."""

    def fit(self, x: ArrayLike, y: ArrayLike, **kwargs: Any) -> History:
        labels = np.asarray(y)
        if labels.ndim not in (1, 2):
            raise ValueError(
                f"Invalid shape for y: {labels.shape}. Give a label or a one-hot row for each example."
            )
        is_one_hot = labels.ndim == 2 and labels.shape[1] > 1
        self.classes_ = np.arange(labels.shape[1]) if is_one_hot else np.unique(labels)
        self.n_classes_ = len(self.classes_)
        self._estimator_type = self._estimator_type or "classifier"  # scikit-learn before 1.6 reads no tags.
        return super().fit(x, labels if is_one_hot else np.searchsorted(self.classes_, labels), **kwargs)

    def predict(self, x: ArrayLike, **kwargs: Any) -> np.ndarray:
        """The likeliest labels: a column of them if the model has one output unit."""
        scores = self._outputs(x, kwargs)
        return self.classes_[scores.argmax(-1) if scores.shape[-1] > 1 else (scores > 0.5).astype(int)]

    def predict_proba(self, x: ArrayLike, **kwargs: Any) -> np.ndarray:
        """A column for each class."""
        scores = self._outputs(x, kwargs)
        return np.hstack([1 - scores, scores]) if scores.shape[1] == 1 else scores

    def score(self, x: ArrayLike, y: ArrayLike, **kwargs: Any) -> float:
        """The accuracy, which must be among the model's metrics."""
        results = self._results(x, self._targets(np.searchsorted(self.classes_, y)), kwargs)
        if not results.keys() & {"acc", "accuracy"}:
            raise ValueError(
                'The model is not configured to compute accuracy. Compile it with metrics=["accuracy"].'
            )
        return results["acc" if "acc" in results else "accuracy"]


class KerasRegressor(BaseWrapper):
    """A regressor whose score is minus the loss."""

    def predict(self, x: ArrayLike, **kwargs: Any) -> np.ndarray:
        """The model's outputs, without axes of size 1."""
        return np.squeeze(self._outputs(x, kwargs))

    def score(self, x: ArrayLike, y: ArrayLike, **kwargs: Any) -> float:
        """Minus the loss, so that more is better."""
        return -self._results(x, y, kwargs)["loss"]
