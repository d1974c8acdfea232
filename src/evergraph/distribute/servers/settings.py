"""The limits and credentials of a cluster. They come from the environment, so that scripts need no edits."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

from evergraph.distribute.credentials import Credentials

MAX_SCRIPT_BYTES = 1 << 20


def number_setting(name: str, default: float, most: float) -> float:
    text = os.environ.get(name) or default
    try:
        if 0 < float(text) <= most:
            return float(text)
    except ValueError:
        pass
    raise ValueError(f"{name} is {text!r}. Give a number above 0 and at most {most:g}.")


@dataclass(frozen=True)
class Settings:
    max_message_bytes: int
    peer_timeout_secs: float
    startup_secs: float
    credentials: Credentials

    @classmethod
    def from_environment(cls) -> Settings:
        return cls(
            max_message_bytes=int(number_setting("EVERGRAPH_MAX_MESSAGE_MB", 1024, 2047) * (1 << 20)),
            peer_timeout_secs=number_setting("EVERGRAPH_PEER_TIMEOUT_SECS", 10, 86400),
            startup_secs=number_setting("EVERGRAPH_STARTUP_SECS", 60, 86400),
            credentials=Credentials.from_environment(),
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
