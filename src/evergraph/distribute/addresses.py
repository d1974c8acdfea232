"""A task's address, and where on its machine it listens."""

from __future__ import annotations

import contextlib
import ipaddress
import os
import re
import socket

EVERY_INTERFACE = "0.0.0.0"


def host_and_port(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 1 << 16):
        raise ValueError(f"The address {address!r} is not of the form host:port.")
    return host.strip("[]"), int(port)


def address_of(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def listening_host(host: str) -> str:
    """`host`, unless it is a machine's name that means loopback here and something else to the other tasks.

    Debian gives each machine's own name the address 127.0.1.1.
    """
    with contextlib.suppress(ValueError):
        ipaddress.ip_address(host)
        return host
    with contextlib.suppress(OSError):
        found = [ipaddress.ip_address(entry[4][0]) for entry in socket.getaddrinfo(host, None)]
        if "localhost" not in host.lower() and all(each.is_loopback for each in found):
            return EVERY_INTERFACE
    return host


def listening_address(host: str, port: int) -> tuple[str, int]:
    """Where the task listens that its cluster has at this address. EVERGRAPH_LISTEN may name another place.

    A server on a free port is in no other task's cluster, and so stays where it is.
    """
    asked = os.environ.get("EVERGRAPH_LISTEN", "").strip()
    if not (asked and port):
        return listening_host(host), port
    found = re.fullmatch(r"(?:\[([^]]+)\]|([^]:/\s]+))(?::([1-9]\d*))?", asked)
    if not found or int(found[3] or port) >= 1 << 16:
        raise ValueError(
            f"EVERGRAPH_LISTEN is {asked!r}. Give a host or host:port, such as 0.0.0.0 or [::]:2222."
        )
    return found[1] or found[2], int(found[3] or port)


def listening_socket(host: str) -> socket.socket:
    """On a free port."""
    if host == EVERY_INTERFACE and socket.has_dualstack_ipv6():
        return socket.create_server(("::", 0), family=socket.AF_INET6, dualstack_ipv6=True)
    return socket.create_server((host, 0), family=socket.getaddrinfo(host, None)[0][0])
