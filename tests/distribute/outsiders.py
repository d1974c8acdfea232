"""Stand-ins for other users and for the network, all on loopback."""

import contextlib
import os
import socket
import threading


def environment_with_home(home):
    """That of a user who has set nothing."""
    home.mkdir(exist_ok=True)
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "EVERGRAPH_"))}
    return kept | {"HOME": str(home), "WIN_PD_OVERRIDE_LOCAL_APPDATA": str(home), "OMP_NUM_THREADS": "1"}


class Relay:
    """Passes connections on to a port, and keeps what went through."""

    def __init__(self, port):
        self.seen, self._destination = bytearray(), ("127.0.0.1", port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(self._destination)
                for pair in ends, ends[::-1]:
                    threading.Thread(target=self._copy, args=pair, daemon=True).start()

    def _copy(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                self.seen += data
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)
