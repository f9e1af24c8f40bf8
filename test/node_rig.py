"""Start the nodes and talk to them, without launch. The benchmarks use it too."""

import subprocess
import time

from std_srvs.srv import Trigger

from rpca_map_cleaner.ros.sandbox import Sandbox, node_command
from rpca_map_cleaner.ros.topics import LATCHED


class Rig(Sandbox):
    def start(self, executable, *ros_arguments, parameters=None, log=None):
        """Start one of the package's nodes."""
        return self.run([*node_command(executable, parameters or {}), *ros_arguments], log)

    def run(self, command, log=None):
        """Start any program in the rig's domain."""
        return self.watch(subprocess.Popen(command, stdout=log, stderr=log))

    def listen(self, kind, topic, qos=LATCHED):
        """Return a list that fills with the topic's messages while the rig waits."""
        messages = []
        self.node.create_subscription(kind, topic, messages.append, qos)
        return messages

    def spin(self, seconds):
        """Receive messages for a while."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left)

    def call(self, name, kind=Trigger, **request):
        """Call a service and return its response."""
        client = self.node.create_client(kind, name)
        self.wait(f"the service {name}", client.service_is_ready)
        response = client.call_async(kind.Request(**request))
        self.wait(f"an answer from {name}", response.done)
        return response.result()
