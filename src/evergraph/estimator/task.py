"""This process's place in a cluster, as the `TF_CONFIG` environment variable describes it."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from typing import Any

_CHIEFS = ("chief", "master")


@dataclass(frozen=True)
class Task:
    """By default, the only worker and no cluster."""

    cluster: dict[str, list[str]] = field(default_factory=dict)
    type: str | None = "worker"
    index: int = 0
    master: str = ""
    global_id: int | None = 0
    is_chief: bool = True
    ps_count: int = 0
    worker_count: int = 1
    # It keeps its own variables, and adds up gradients with the other workers.
    is_mirrored: bool = False

    def device_filters(self) -> list[str]:
        """The tasks that this one talks to, so that it need not wait for the others."""
        if not self.cluster or self.type not in ("worker", "ps", *_CHIEFS):
            return []
        peers = {"worker": [f"worker/task:{self.index}"], "ps": ["worker", *_CHIEFS]}
        return [f"/job:{job}" for job in ["ps", *peers.get(self.type, [self.type])]]


def read_tf_config() -> dict[str, Any]:
    text = os.environ.get("TF_CONFIG") or "{}"
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError) as error:
        raise ValueError(f"TF_CONFIG must hold a JSON object ({error}): {text}") from error


def task_from(tf_config: dict[str, Any], is_mirrored: bool = False) -> Task:
    """Mirrored workers need no server, and no chief: the first of them acts as one."""
    cluster, task = tf_config.get("cluster") or {}, tf_config.get("task") or {}
    if not cluster:
        if task.get("type", "worker") != "worker" or int(task.get("index", 0)) != 0:
            raise ValueError(
                f'If "cluster" is not set in TF_CONFIG, task type must be WORKER, with index 0. Got {task}.'
            )
        return Task(master=tf_config.get("session_master", ""))
    chiefs = [job for job in _CHIEFS if job in cluster]
    chief_count = sum(len(cluster[job]) for job in chiefs)
    if chief_count > 1 or not (chief_count or is_mirrored):
        raise ValueError(f'If "cluster" is set in TF_CONFIG, it must have one "chief" node. Got {cluster}.')
    if not task.get("type") or task.get("index") is None:
        raise ValueError('If "cluster" is set in TF_CONFIG, task type and task index must be set.')
    job, index = task["type"], int(task["index"])
    if index < 0:
        raise ValueError(f"Task index must be non-negative number. Got {index}.")
    if job == "evaluator":
        if "master" in cluster:
            raise ValueError("If `master` node exists in `cluster`, task_type `evaluator` is not supported.")
        return Task(type=job, index=index, global_id=None, is_chief=False, worker_count=0)
    if job not in cluster:
        raise ValueError(f"{job} is not a valid task_type in the cluster_spec: {cluster}")
    if not 0 <= index < len(cluster[job]):
        raise ValueError(f"{index} is not a valid task_id for task_type {job} in the cluster_spec: {cluster}")
    order = sorted(cluster, key=lambda name: (name not in _CHIEFS, name == "ps", name))
    is_serverless = is_mirrored or len(cluster) == 1
    return Task(
        cluster,
        job,
        index,
        master=tf_config.get("session_master", "" if is_serverless else f"grpc://{cluster[job][index]}"),
        global_id=index + sum(len(cluster[name]) for name in order[: order.index(job)]),
        is_chief=job in _CHIEFS if chief_count else (job, index) == ("worker", 0),
        ps_count=len(cluster.get("ps", ())),
        worker_count=chief_count + len(cluster.get("worker", ())),
        is_mirrored=is_mirrored,
    )
