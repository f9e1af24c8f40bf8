"""The node's memory over an hour of simulated driving, played as fast as the node takes it."""

from collections.abc import Iterator

from test.node_rig import Rig

from .measure import print_table
from .node import Robot

RATE = 5.5  # scans a second, as from an RPLIDAR A1
TF_RATE, MINUTES_A_ROW = 10, 10


def rows() -> Iterator[tuple[object, ...]]:
    with Rig() as rig:
        robot = Robot(rig, RATE)
        for minutes in range(MINUTES_A_ROW, 61, MINUTES_A_ROW):
            robot.hurry(round(60 * MINUTES_A_ROW * RATE), TF_RATE)
            yield minutes, len(robot.delays), robot.resident_mib()


if __name__ == "__main__":
    print_table("Node: memory over an hour", ["Minutes", "Scans", "Resident MiB"], rows())
