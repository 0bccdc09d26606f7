"""Reserves loopback ports for programs that must be given a port number before they start."""

import errno
import secrets
import socket

# Below the ephemeral range, so that no outgoing connection takes a port between our check and its use.
PORTS = range(20000, 32001)
LOOPBACK = "127.0.0.1"


class Port:
    """Reserves a TCP port. A UDP socket of the same number keeps other schedtest processes off it."""

    def __init__(self, number: int) -> None:
        self.number = number
        self._reservation = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._reservation.bind((LOOPBACK, number))
            with socket.socket() as probe:
                probe.bind((LOOPBACK, number))
        except OSError:
            self.release()
            raise

    def release(self) -> None:
        self._reservation.close()


def reserve_port() -> Port:
    first = secrets.randbelow(len(PORTS))
    for step in range(len(PORTS)):
        try:
            return Port(PORTS[(first + step) % len(PORTS)])
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise
    raise OSError(errno.EADDRINUSE, f"every port from {PORTS[0]} to {PORTS[-1]} is in use; free some")
