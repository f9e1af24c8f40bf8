"""Keep a saved map current while the robot navigates on it.

Start Nav2 with the same file as its `map`, and with the keys of config/nav2_update.yaml. AMCL then
keeps the base map on /map, and the planner gets the current one on /map_clean.
"""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource

CLEANER = str(Path(__file__).with_name("cleaner.launch.py"))


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("base_map", description="The YAML of the map that AMCL uses"),
            IncludeLaunchDescription(
                PythonLaunchDescriptionSource(CLEANER), launch_arguments=[("input", "scan")]
            ),
        ]
    )
