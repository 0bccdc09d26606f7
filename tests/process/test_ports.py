"""Reserving loopback ports."""

import socket
import subprocess
import sys

import pytest

from pytest_schedtest.process import ports
from pytest_schedtest.process.ports import LOOPBACK, reserve_port


@pytest.fixture
def port():
    reserved = reserve_port()
    yield reserved
    reserved.release()


def test_ports_are_distinct_and_usable():
    """Each is below the ephemeral range, and a server can listen on it while it is reserved."""
    held = [reserve_port() for _ in range(100)]
    assert len({port.number for port in held}) == 100
    for port in held:
        assert 20000 <= port.number <= 32000
        socket.create_server((LOOPBACK, port.number)).close()
        port.release()
        port.release()


def test_other_processes_cannot_take_it(port):
    """The reservation holds before anything listens."""
    script = f"from pytest_schedtest.process.ports import Port; Port({port.number})"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert "in use" in done.stderr


def test_port_with_a_listener_is_passed_over(port, monkeypatch):
    """It can be had again once it is both released and free."""
    monkeypatch.setattr(ports, "PORTS", [port.number])
    with socket.create_server((LOOPBACK, port.number)):
        port.release()
        with pytest.raises(OSError, match="every port"):
            reserve_port()
    reserve_port().release()
