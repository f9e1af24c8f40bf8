"""Run the nodes as processes and talk to them, without launch. For the demo, tests and bench."""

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
from typing import IO, TypeVar

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile
from std_srvs.srv import Trigger

from ..errors import MapCleanerError
from ..formats.messages import Message
from .topics import LATCHED

Found = TypeVar("Found")

PRIVATE_DOMAINS = range(215, 233)  # the valid ones above the 0 to 101 that robots use
TIMEOUT = 60.0  # seconds; generous, as it only ends a wait that has failed


class Rig(ExitStack):
    """A node in a DDS domain of its own, on loopback. Leaving it stops what it started."""

    def __init__(self) -> None:
        super().__init__()
        os.environ.update(_loopback_only(), ROS_DOMAIN_ID=str(self._claim_domain()))
        for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
            os.environ.pop(name, None)
        context = rclpy.Context()
        context.init(args=[], initialize_logging=False)
        self.callback(context.shutdown)
        self.node = rclpy.create_node("rig", context=context, start_parameter_services=False)
        self.callback(self.node.destroy_node)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        self._processes: list[subprocess.Popen[bytes]] = []

    def start(
        self,
        executable: str,
        *ros_arguments: str,
        parameters: Mapping[str, object] | None = None,
        log: IO[bytes] | None = None,
    ) -> subprocess.Popen[bytes]:
        """Start `map_cleaner` or `sim_lidar`."""
        program = f"from {__package__}.main import {executable}; {executable}()"
        command = [sys.executable, "-c", program, "--ros-args", *ros_arguments]
        for name, value in (parameters or {}).items():
            command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        return self.run(command, log)

    def run(self, command: list[str], log: IO[bytes] | None = None) -> subprocess.Popen[bytes]:
        """Start any program in the rig's domain."""
        process = subprocess.Popen(command, stdout=log, stderr=log)
        self.callback(stop, process)
        self._processes.append(process)
        return process

    def listen(self, kind: type, topic: str, qos: QoSProfile | int = LATCHED) -> list[Message]:
        """Return a list that fills with the topic's messages while the rig waits."""
        messages: list[Message] = []
        self.node.create_subscription(kind, topic, messages.append, qos)
        return messages

    def wait(self, what: str, find: Callable[[], Found | None], timeout: float = TIMEOUT) -> Found:
        """Spin until `find` returns something, and return that."""
        deadline = time.monotonic() + timeout
        while not (found := find()):
            if time.monotonic() > deadline:
                raise MapCleanerError(f"waited {timeout:g} s in vain for {what}")
            if any(process.poll() for process in self._processes):
                raise MapCleanerError(f"a node failed during the wait for {what}")
            self._executor.spin_once(timeout_sec=0.02)
        return found

    def spin(self, seconds: float) -> None:
        """Receive messages for a while."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left)

    def call(self, name: str, kind: Message = Trigger, **request: object) -> Message:
        """Call a service and return its response."""
        client = self.node.create_client(kind, name)
        self.wait(f"the service {name}", client.service_is_ready)
        response = client.call_async(kind.Request(**request))
        self.wait(f"an answer from {name}", response.done)
        return response.result()

    def _claim_domain(self) -> int:
        """Return a domain that no other rig on this machine is using."""
        for domain in random.sample(PRIVATE_DOMAINS, len(PRIVATE_DOMAINS)):
            with suppress(OSError):
                claim = Path(tempfile.gettempdir(), f"rpca_map_cleaner_domain_{domain}.lock")
                fcntl.flock(self.enter_context(claim.open("a")), fcntl.LOCK_EX | fcntl.LOCK_NB)
                return domain
        raise MapCleanerError("every private DDS domain is in use")


def stop(process: subprocess.Popen[bytes], how: signal.Signals = signal.SIGINT) -> int:
    """End `process` as Ctrl-C would, or by force if it hangs, and return its exit code."""
    process.send_signal(how)
    try:
        return process.wait(TIMEOUT)
    finally:
        process.kill()


def _loopback_only() -> dict[str, str]:
    if os.environ.get("ROS_DISTRO") == "humble":
        return {"ROS_LOCALHOST_ONLY": "1"}
    return {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
