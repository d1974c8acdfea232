"""Parameter servers. Importing this lets a session take a `grpc://` target; gRPC loads at the first use."""

from __future__ import annotations

from typing import Any

from evergraph.runtime.targets import SCHEMES


def _cluster_placement() -> Any:
    from evergraph.distribute.servers.placement import ClusterPlacement

    return ClusterPlacement


SCHEMES["grpc"] = _cluster_placement
