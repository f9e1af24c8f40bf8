"""Play a bag into the cleaner, on the bag's time. The node stays up afterwards, for ~/save."""

from launch import Action, LaunchDescription
from launch.actions import ExecuteProcess

from rpca_map_cleaner.ros.launching import Arguments, cleaner, description, require

ARGUMENTS = {
    "bag": (None, "Folder of the bag"),
    "rate": ("1.0", "Playback speed"),
    "delay": ("5", "Seconds to wait first, so that the node hears the start of the bag"),
    "input": ("scan", "map, scan or image"),
}


def start(arguments: Arguments) -> list[Action]:
    play = ["ros2", "bag", "play", str(arguments.path("bag")), "--clock"]
    play += [f"--{name}={arguments.number(name, float)}" for name in ("rate", "delay")]
    require("ros2bag")
    return [*cleaner(arguments, use_sim_time=True), ExecuteProcess(cmd=play, output="screen")]


def generate_launch_description() -> LaunchDescription:
    return description(start, ARGUMENTS)
