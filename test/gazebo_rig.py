"""Real Gazebo as a process on loopback, driven and read through its own `gz` command."""

import json
import os
import re
import signal
import subprocess
import time
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path

TIMEOUT = 600  # seconds; generous, as it only ends a wait that has failed
# Classic misses the display, and the ROS plugins that conda-forge does not have.
NOT_THE_WORLD = re.compile("Can't open display|Failed to load plugin.*libgazebo_ros_")


class Gazebo(ExitStack):
    """Leaving it stops all that it started. It runs in `folder`, which is not the world's."""

    def __init__(self, folder: Path):
        super().__init__()
        self._folder, self._log, self._server = folder, folder / "server.log", None
        self._environment = os.environ | {
            "HOME": str(folder),
            "GZ_IP": "127.0.0.1",
            "GZ_PARTITION": uuid.uuid4().hex,
            "IGN_IP": "127.0.0.1",
            "GAZEBO_IP": "127.0.0.1",
            "GAZEBO_MASTER_URI": "http://127.0.0.1:11391",
            "GAZEBO_MODEL_DATABASE_URI": "",
        }
        self._environment.pop("DISPLAY", None)

    def serve(self, *command):
        self._server = self._start(command, self._log)

    def errors(self):
        lines = self._log.read_text().splitlines()
        return [line for line in lines if "[Err]" in line and not NOT_THE_WORLD.search(line)]

    def record(self, topic, *flags):
        """Return a function that gives the whole lines printed for `topic` so far."""
        path = self._folder / (re.sub(r"\W", "_", topic) + ".txt")
        self._start(["gz", "topic", *flags, topic], path)
        return lambda: path.read_text().split("\n")[:-1]

    def listen(self, topic):
        """Return a function that gives Harmonic's messages on `topic` so far."""
        lines, messages = self.record(topic, "-e", "--json-output", "-t"), []

        def so_far():
            messages.extend(
                json.loads(line)
                for line in [x for x in lines() if x.startswith("{")][len(messages) :]
            )
            return messages

        return so_far

    def run(self, *command):
        """Return what a command prints."""
        done = subprocess.run(command, env=self._environment, timeout=TIMEOUT, capture_output=True)
        return done.stdout.decode()

    def record_classic(self, topic):
        """As `record`; Classic gives up on a topic that is not there yet."""
        self.wait(topic, lambda: topic in self.run("gz", "topic", "-l"))
        return self.record(topic, "-u", "-e")

    def wait(self, what, find):
        """Return what `find` returns, once that is something."""
        deadline = time.monotonic() + TIMEOUT
        while not (found := find()):
            is_alive = self._server.poll() is None and time.monotonic() < deadline
            assert is_alive, f"waited in vain for {what}:\n{self._log.read_text()}"
            time.sleep(0.25)
        return found

    def _start(self, command, output):
        with output.open("wb") as file:
            process = subprocess.Popen(
                command,
                cwd=self._folder,
                env=self._environment,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
        self.callback(_end_group, process)
        return process


def _end_group(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
