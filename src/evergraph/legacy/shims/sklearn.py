"""What scikit-learn has removed or changed, outside `cross_validation`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from sklearn import base, impute, metrics, utils

Function = Callable[..., Any]


def linear_assignment(X: ArrayLike) -> np.ndarray:
    return np.column_stack(linear_sum_assignment(X))


def Imputer(
    missing_values: object = "NaN", strategy: str = "mean", axis: int = 0, verbose: int = 0, copy: bool = True
) -> impute.SimpleImputer:
    if axis != 0:
        raise NotImplementedError(
            "evergraph's Imputer fills columns only. Transpose the data, and use axis=0."
        )
    missing = np.nan if missing_values == "NaN" else missing_values
    return impute.SimpleImputer(missing_values=missing, strategy=strategy, copy=copy)


def jaccard_similarity_score(
    y_true: ArrayLike, y_pred: ArrayLike, normalize: bool = True, sample_weight: ArrayLike | None = None
) -> float:
    """With one label to a sample, this was the accuracy."""
    if np.ndim(y_true) == 1 or np.shape(y_true)[1] == 1:
        return metrics.accuracy_score(y_true, y_pred, normalize=normalize, sample_weight=sample_weight)
    mean = metrics.jaccard_score(
        y_true, y_pred, average="samples", sample_weight=sample_weight, zero_division=1
    )
    return (
        mean
        if normalize
        else mean * (np.shape(y_true)[0] if sample_weight is None else np.sum(sample_weight))
    )


def mean_squared_error(
    current: Function, *args: object, squared: bool | None = None, **options: object
) -> object:
    if squared is None:
        return NotImplemented
    return (current if squared else metrics.root_mean_squared_error)(*args, **options)


def compute_class_weight(current: Function, class_weight: object, classes: ArrayLike, y: ArrayLike) -> object:
    return current(class_weight, classes=np.asarray(classes), y=y)


def one_hot(current: Function, encoder: object, n_values: Any = None, **options: object) -> object:
    """`n_values` gave the number of categories: one for each column, or here one for a single column."""
    if n_values is None:
        return NotImplemented
    counts: list[int] = [] if isinstance(n_values, str) else np.ravel(n_values).tolist()
    return current(encoder, categories=[np.arange(count) for count in counts] or "auto", **options)


def folds(current: Function, *args: object, random_state: object = None, **options: object) -> object:
    """Without shuffling, a seed was ignored."""
    return NotImplemented if random_state is None or options.get("shuffle") else current(*args, **options)


def get_feature_names(vectorizer: Any) -> list[str]:
    return list(vectorizer.get_feature_names_out())


_TODAYS_WORDS: dict[str, Mapping[str, str | None]] = {
    "loss": {"deviance": "log_loss", "lad": "absolute_error", "log": "log_loss"}
    | dict.fromkeys(("ls", "squared_loss"), "squared_error"),
    "criterion": {"mae": "absolute_error", "mse": "squared_error"},
    "penalty": {"none": None},
}


def with_old_words(current: Function, model: object, *args: object, **options: object) -> object:
    """Choices that are spelt otherwise today, which `fit` would refuse."""
    for name, words in _TODAYS_WORDS.items():
        if isinstance(word := options.get(name), str):
            options[name] = words.get(word, word)
    if options.get("max_features") == "auto":
        options["max_features"] = "sqrt" if isinstance(model, base.ClassifierMixin) else None
    return current(model, *args, **options)


def log_loss(
    current: Function, y_true: ArrayLike, y_pred: ArrayLike, eps: object = None, **options: object
) -> object:
    if not isinstance(eps, float):
        return NotImplemented
    clipped = np.clip(np.asarray(y_pred, float), eps, 1 - eps)
    has_columns = clipped.ndim == 2 and clipped.shape[1] > 1
    return current(y_true, clipped / clipped.sum(1, keepdims=True) if has_columns else clipped, **options)


def with_arrays(current: Function, *args: object, **options: object) -> object:
    """`todense` gives a `numpy.matrix`, which was taken as an array."""
    if not any(isinstance(each, np.matrix) for each in args):
        return NotImplemented
    return current(*(np.asarray(each) if isinstance(each, np.matrix) else each for each in args), **options)


def min_max(
    current: Function, scaler: object, feature_range: Any = (0, 1), *args: object, **options: object
) -> object:
    return current(scaler, tuple(feature_range), *args, **options)


def with_any_types(current: Function, vectorizer: object, *args: object, **options: Any) -> object:
    """Since 1.2, `fit` refuses a set of stop words, a list as a range, and 0 or 1 as a switch."""
    for name in options.keys() & {"binary", "lowercase", "smooth_idf", "sublinear_tf", "use_idf"}:
        options[name] = bool(options[name])
    if not isinstance(options.get("stop_words"), str | list | None):
        options["stop_words"] = list(options["stop_words"])
    if "ngram_range" in options:
        options["ngram_range"] = tuple(options["ngram_range"])
    if options.get("min_df") == 0:
        options["min_df"] = 0.0
    return current(vectorizer, *args, **options)


def train_test_split(current: Function, *arrays: object, **options: Any) -> object:
    """The test part could be empty, and `shuffle` a number."""
    shuffles = options.get("shuffle", True)
    if options.get("test_size") != 0 or options.get("train_size") or options.get("stratify") is not None:
        is_number = type(shuffles) is int
        return current(*arrays, **options | {"shuffle": bool(shuffles)}) if is_number else NotImplemented
    arrays = utils.indexable(*arrays)
    order = np.arange(np.shape(arrays[0])[0] if hasattr(arrays[0], "shape") else len(arrays[0]))  # type: ignore[arg-type]
    if shuffles:
        order = utils.check_random_state(options.get("random_state")).permutation(order)
    return [utils._safe_indexing(each, rows) for each in arrays for rows in (order, order[:0])]


def with_solver_for_l1(current: Function, model: object, *args: object, **options: object) -> object:
    """The default solver was the one that takes this penalty."""
    if "l1" in (*args[:1], options.get("penalty")):
        options.setdefault("solver", "liblinear")
    return current(model, *args, **options)


def auc(current: Function, x: ArrayLike, y: ArrayLike, reorder: bool | None = None) -> object:
    if reorder is None:
        return NotImplemented
    order = np.lexsort((np.asarray(y), np.asarray(x))) if reorder else slice(None)
    return current(np.asarray(x)[order], np.asarray(y)[order])
