"""Play a bag into the cleaner, on the bag's time. The node stays up afterwards, for ~/save."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration

CLEANER = str(Path(__file__).with_name("cleaner.launch.py"))
ARGUMENTS = [
    ("bag", None, "Folder of the bag"),
    ("rate", "1.0", "Playback speed"),
    ("delay", "5", "Seconds to wait first, so that the node hears the start of the bag"),
    ("input", "scan", "map, scan or image"),
]


def generate_launch_description() -> LaunchDescription:
    options = ["--rate", LaunchConfiguration("rate"), "--delay", LaunchConfiguration("delay")]
    play = ["ros2", "bag", "play", LaunchConfiguration("bag"), *options, "--clock"]
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=default, description=purpose)
                for name, default, purpose in ARGUMENTS
            ),
            IncludeLaunchDescription(
                PythonLaunchDescriptionSource(CLEANER),
                launch_arguments=[("use_sim_time", "true")],
            ),
            ExecuteProcess(cmd=play, output="screen"),
        ]
    )
