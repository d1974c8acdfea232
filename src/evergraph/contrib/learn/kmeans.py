"""`contrib.learn.KMeansClustering`."""

from __future__ import annotations

import time
from collections.abc import Iterator

import numpy as np

from evergraph import ops
from evergraph.contrib import clustering
from evergraph.contrib.learn.data_feeder import InputFn
from evergraph.contrib.learn.estimator import Estimator, Predictions
from evergraph.contrib.learn.model_fn import ModelFnOps, Tensors
from evergraph.estimator.run_config import RunConfig
from evergraph.graph import Operation, Tensor, TensorLike
from evergraph.platform.files import PathLike
from evergraph.session import Session
from evergraph.training.hooks.base import SessionRunArgs, SessionRunContext, SessionRunHook, SessionRunValues
from evergraph.variables import get_global_step


class _Supervise(SessionRunHook):
    """The chief chooses the first centers, and training ends once the loss has settled."""

    def __init__(
        self, start: Operation | None, is_ready: Tensor, loss: Tensor, tolerance: float | None
    ) -> None:
        self._start, self._is_ready, self._loss, self._tolerance = start, is_ready, loss, tolerance or 0.0
        self._last = np.nan

    def after_create_session(self, session: Session, coord: object) -> None:
        while not session.run(self._is_ready):
            if self._start is None:
                time.sleep(1)
            else:
                session.run(self._start)

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        return SessionRunArgs(self._loss)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if abs(run_values.results - self._last) < self._tolerance * (1 + abs(self._last)):
            run_context.request_stop()
        self._last = run_values.results


class KMeansClustering(Estimator):
    """`tf.contrib.factorization.KMeans` as an estimator. A dict's features are joined in its keys' order."""

    SQUARED_EUCLIDEAN_DISTANCE = clustering.SQUARED_EUCLIDEAN_DISTANCE
    COSINE_DISTANCE, RANDOM_INIT = clustering.COSINE_DISTANCE, clustering.RANDOM_INIT
    SCORES, ALL_SCORES, CLUSTER_IDX, CLUSTERS = "scores", "all_scores", "cluster_idx", "clusters"
    LOSS_OP_NAME = "kmeans_loss"

    def __init__(
        self,
        num_clusters: int,
        model_dir: PathLike | None = None,
        initial_clusters: TensorLike = RANDOM_INIT,
        distance_metric: str = SQUARED_EUCLIDEAN_DISTANCE,
        random_seed: int = 0,
        use_mini_batch: bool = True,
        mini_batch_steps_per_iteration: int = 1,
        kmeans_plus_plus_num_retries: int = 2,
        relative_tolerance: float | None = None,
        config: RunConfig | None = None,
    ) -> None:
        def model_fn(features: Tensors, labels: None, mode: str, config: RunConfig) -> ModelFnOps:
            if isinstance(features, dict):
                features = ops.concat([features[key] for key in sorted(features)], 1)
            distances, nearest, scores, is_ready, start, update = clustering.KMeans(
                features,
                num_clusters,
                initial_clusters,
                distance_metric,
                use_mini_batch,
                mini_batch_steps_per_iteration,
                random_seed,
            ).training_graph()
            loss = ops.reduce_sum(scores, name=self.LOSS_OP_NAME)
            return ModelFnOps(
                mode,
                {self.ALL_SCORES: distances[0], self.CLUSTER_IDX: nearest[0]},
                loss,
                ops.group(update, get_global_step().assign_add(1)),
                {self.SCORES: loss},
                training_hooks=[
                    _Supervise(start if config.is_chief else None, is_ready, loss, relative_tolerance)
                ],
            )

        super().__init__(model_fn, model_dir, config)

    def predict_cluster_idx(self, input_fn: InputFn | None = None) -> Iterator[np.int64]:
        return (each[self.CLUSTER_IDX] for each in self.predict(input_fn=input_fn))

    def score(self, input_fn: InputFn | None = None, steps: int | None = None) -> float:
        """The sum of one batch's distances to their nearest centers."""
        return self.evaluate(input_fn=input_fn, steps=steps)[self.SCORES]

    def transform(self, input_fn: InputFn | None = None, as_iterable: bool = False) -> Predictions:
        """Each point's distance to each center."""
        found = self.predict(input_fn=input_fn, outputs=[self.ALL_SCORES], as_iterable=as_iterable)
        return found if as_iterable else found[self.ALL_SCORES]

    def clusters(self) -> np.ndarray:
        return self.get_variable_value(self.CLUSTERS)
