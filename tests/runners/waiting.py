"""Watch processes come and go."""

import time

import psutil


def soon(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def pid_from(path):
    """Wait for a process to write its id, as a line, to a file."""
    assert soon(lambda: path.exists() and path.read_bytes().endswith(b"\n"))
    return int(path.read_bytes())


def gone(pid):
    def ended():
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return soon(ended)
