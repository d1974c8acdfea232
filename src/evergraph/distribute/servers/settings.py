"""The limits and credentials of a cluster. They come from the environment, so that scripts need no edits."""

from __future__ import annotations

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

MAX_SCRIPT_BYTES = 1 << 20
_TLS_NAMES = ("EVERGRAPH_TLS_CA", "EVERGRAPH_TLS_KEY", "EVERGRAPH_TLS_CERT")


def _number(name: str, default: float, most: float) -> float:
    text = os.environ.get(name) or default
    try:
        if 0 < float(text) <= most:
            return float(text)
    except ValueError:
        pass
    raise ValueError(f"{name} is {text!r}. Give a number above 0 and at most {most:g}.")


def _tls() -> tuple[bytes, ...]:
    paths = {name: os.environ.get(name, "") for name in _TLS_NAMES}
    missing = [name for name, path in paths.items() if not path]
    if missing and len(missing) < len(paths):
        raise ValueError(f"TLS needs all of {', '.join(_TLS_NAMES)}, but {' and '.join(missing)} is not set.")
    return tuple(Path(path).read_bytes() for path in paths.values() if path)


@dataclass(frozen=True)
class Settings:
    max_message_bytes: int
    peer_timeout_secs: float
    startup_secs: float
    # A digest, so that any text can be a token. Empty if none is asked for.
    token: str = field(repr=False)
    # The authority's certificate, this task's key and its certificate, in PEM. Empty without TLS.
    tls: tuple[bytes, ...] = field(repr=False)

    @classmethod
    def from_environment(cls) -> Settings:
        token = os.fsencode(os.environ.get("EVERGRAPH_CLUSTER_TOKEN", ""))
        return cls(
            max_message_bytes=int(_number("EVERGRAPH_MAX_MESSAGE_MB", 1024, 2047) * (1 << 20)),
            peer_timeout_secs=_number("EVERGRAPH_PEER_TIMEOUT_SECS", 10, 86400),
            startup_secs=_number("EVERGRAPH_STARTUP_SECS", 60, 86400),
            token=hashlib.sha256(token).hexdigest() if token else "",
            tls=_tls(),
        )

    def transport_options(self) -> list[tuple[str, Any]]:
        """For both ends of a connection. Pings find a peer that vanished without closing it."""
        half_ms = int(self.peer_timeout_secs * 500)
        return [
            ("grpc.max_receive_message_length", self.max_message_bytes),
            ("grpc.keepalive_time_ms", half_ms),
            ("grpc.keepalive_timeout_ms", half_ms),
            ("grpc.http2.ping_timeout_ms", half_ms),
            ("grpc.http2.max_pings_without_data", 0),
        ]
