"""Run the nodes as processes where no robot can hear them, for the demo."""

import fcntl
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar

import rclpy
from rclpy.executors import SingleThreadedExecutor

from ..errors import MapCleanerError

Found = TypeVar("Found")

PRIVATE_DOMAINS = range(215, 233)  # the valid ones above the 0 to 101 that robots use
TIMEOUT = 60.0  # seconds; generous, as it only ends a wait that has failed


class Sandbox(ExitStack):
    """A node in a DDS domain of its own, on loopback. Leaving it stops what it watches."""

    def __init__(self) -> None:
        super().__init__()
        os.environ.update(_loopback_only(), ROS_DOMAIN_ID=str(self._claim_domain()))
        for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
            os.environ.pop(name, None)
        context = rclpy.Context()
        context.init(args=[], initialize_logging=False)
        self.callback(context.shutdown)
        self.node = rclpy.create_node("sandbox", context=context, start_parameter_services=False)
        self.callback(self.node.destroy_node)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        self._processes: list[subprocess.Popen[bytes]] = []

    def watch(self, process: subprocess.Popen[bytes]) -> subprocess.Popen[bytes]:
        """Stop `process` on leaving, and end any wait if it fails."""
        self.callback(stop, process)
        self._processes.append(process)
        return process

    def wait(self, what: str, find: Callable[[], Found | None]) -> Found:
        """Spin until `find` returns something, and return that."""
        deadline = time.monotonic() + TIMEOUT
        while not (found := find()):
            if time.monotonic() > deadline:
                raise MapCleanerError(f"waited {TIMEOUT:g} s in vain for {what}")
            if any(process.poll() for process in self._processes):
                raise MapCleanerError(f"a node failed during the wait for {what}")
            self._executor.spin_once(timeout_sec=0.02)
        return found

    def _claim_domain(self) -> int:
        """Return a domain that no other sandbox on this machine is using."""
        for domain in random.sample(PRIVATE_DOMAINS, len(PRIVATE_DOMAINS)):
            with suppress(OSError):
                claim = Path(tempfile.gettempdir(), f"rpca_map_cleaner_domain_{domain}.lock")
                fcntl.flock(self.enter_context(claim.open("a")), fcntl.LOCK_EX | fcntl.LOCK_NB)
                return domain
        raise MapCleanerError("every private DDS domain is in use")


def node_command(executable: str, parameters: Mapping[str, object]) -> list[str]:
    """Return the command that runs one of the package's nodes without `ros2 run`."""
    program = f"from {__package__}.main import {executable}; {executable}()"
    command = [sys.executable, "-c", program, "--ros-args"]
    for name, value in parameters.items():
        command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return command


def stop(process: subprocess.Popen[bytes]) -> int:
    """End `process` as Ctrl-C would, or by force if it hangs, and return its exit code."""
    process.send_signal(signal.SIGINT)
    try:
        return process.wait(TIMEOUT)
    finally:
        process.kill()


def _loopback_only() -> dict[str, str]:
    if os.environ.get("ROS_DISTRO") == "humble":
        return {"ROS_LOCALHOST_ONLY": "1"}
    return {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
