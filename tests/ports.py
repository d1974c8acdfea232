"""Ports for servers that a test starts later. Also runs on Python 3.7."""

import contextlib
import socket

# Below the ports that a system hands to any connection, which could take one before its server starts.
_PORTS = range(21000, 32000)
_reserved = []


def free_port():
    """One that no other test gets while this process lives: its UDP twin is held as a lock."""
    for port in _PORTS:
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack, socket.socket() as probe:
            stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)).bind(("127.0.0.1", port))
            probe.bind(("127.0.0.1", port))
            _reserved.append(stack.pop_all())
            return port
    raise OSError(f"No port in {_PORTS} is free.")


def free_addresses(count):
    return [f"127.0.0.1:{free_port()}" for _ in range(count)]
