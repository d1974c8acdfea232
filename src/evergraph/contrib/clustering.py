"""k-means as a graph."""

from __future__ import annotations

from typing import Any

from evergraph import ops
from evergraph.graph import Operation, Tensor, TensorLike, control_dependencies, convert_to_tensor, dtypes
from evergraph.variables import Variable

SQUARED_EUCLIDEAN_DISTANCE = "squared_euclidean"
COSINE_DISTANCE = "cosine"
RANDOM_INIT = "random"


def _squared_distances(points: Tensor, centers: Tensor) -> Tensor:
    lengths = ops.reduce_sum(ops.square(points), 1, keepdims=True) + ops.reduce_sum(ops.square(centers), 1)
    return lengths - 2 * ops.matmul(points, centers, transpose_b=True)


class KMeans:
    """Clusters the rows of `inputs`, which is one matrix or a list of them.

    The first centers are random rows, a given matrix, or the result of `initial_clusters(inputs, count)`.
    The last two arguments belong to the k-means++ starts, which evergraph lacks.
    """

    def __init__(
        self,
        inputs: TensorLike,
        num_clusters: TensorLike,
        initial_clusters: Any = RANDOM_INIT,
        distance_metric: str = SQUARED_EUCLIDEAN_DISTANCE,
        use_mini_batch: bool = False,
        mini_batch_steps_per_iteration: int = 1,
        random_seed: int = 0,
        kmeans_plus_plus_num_retries: int = 2,
        kmc2_chain_length: int = 200,
    ) -> None:
        if isinstance(initial_clusters, str) and initial_clusters != RANDOM_INIT:
            raise ValueError(
                f"Unsupported initialization algorithm {initial_clusters!r}. "
                "evergraph takes 'random', a matrix of centers or a function."
            )
        if distance_metric not in (SQUARED_EUCLIDEAN_DISTANCE, COSINE_DISTANCE):
            raise ValueError(f"Unsupported distance metric {distance_metric!r}.")
        if use_mini_batch and mini_batch_steps_per_iteration != 1:
            raise NotImplementedError("evergraph's KMeans takes only mini_batch_steps_per_iteration=1.")
        self._shards = [convert_to_tensor(x) for x in (inputs if isinstance(inputs, list) else [inputs])]
        self._count = num_clusters
        self._start = initial_clusters
        self._is_cosine = distance_metric == COSINE_DISTANCE
        self._use_mini_batch = use_mini_batch
        self._seed = random_seed

    def training_graph(self) -> tuple[Any, Any, Any, Any, Operation, Operation]:
        """`(all_scores, cluster_idx, scores, initialized, init_op, training_op)`.

        The first three have an entry for each input. Run `init_op` until `initialized` is true.
        """
        empty = ops.placeholder_with_default([], None)
        centers = Variable(empty, name="clusters", validate_shape=False)
        initialized = Variable(False, name="initialized")
        init_op = ops.cond(initialized, ops.no_op, lambda: self._add_centers(centers, initialized))

        shards = [self._project(shard) for shard in self._shards]
        distances = [_squared_distances(shard, self._project(centers)) for shard in shards]
        if self._is_cosine:
            # Between unit vectors, one minus the cosine is half of the squared distance.
            distances = [each / 2 for each in distances]
        nearest = tuple(ops.argmin(each, 1) for each in distances)
        scores = tuple(ops.maximum(ops.reduce_min(each, 1), 0.0) for each in distances)
        training_op = self._step(centers, ops.concat(shards, 0), ops.concat(list(nearest), 0))
        return distances, nearest, scores, initialized, init_op, training_op

    def _project(self, rows: TensorLike) -> Tensor:
        return ops.l2_normalize(rows, 1) if self._is_cosine else convert_to_tensor(rows)

    def _choose_centers(self, count: Tensor) -> TensorLike:
        if callable(self._start):
            return self._start(self._shards, count)
        if not isinstance(self._start, str):
            return self._start
        points = ops.concat(self._shards, 0)
        available = ops.shape(points, out_type=dtypes.int64)[0]
        with control_dependencies([ops.assert_less_equal(ops.cast(count, dtypes.int64), available)]):
            return ops.gather(points, ops.random_uniform([count], 0, available, dtypes.int64, self._seed))

    def _add_centers(self, centers: Any, initialized: Any) -> Operation:
        held = ops.shape(centers)[0]
        new = self._project(self._choose_centers(self._count - held))
        joined = ops.concat([ops.reshape(centers, [held, ops.shape(new)[1]]), new], 0)
        stored = ops.assign(centers, joined, validate_shape=False)
        return ops.group(ops.assign(initialized, ops.equal(ops.shape(stored)[0], self._count)))

    def _step(self, centers: Any, points: Tensor, nearest: Tensor) -> Operation:
        sums = ops.unsorted_segment_sum(points, nearest, self._count)
        sizes = ops.unsorted_segment_sum(ops.ones_like(nearest), nearest, self._count)
        weights = ops.cast(sizes, points.dtype)[:, None]
        if not self._use_mini_batch:
            return ops.assign(centers, self._project(sums / (weights + 1e-6))).op
        # Each center is the running mean of its starting point and every point that it has been given.
        seen = ops.assign_add(Variable(ops.ones([self._count], dtypes.int64)), sizes)
        return ops.assign_add(centers, (sums - weights * centers) / ops.cast(seen, points.dtype)[:, None]).op
