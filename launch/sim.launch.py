"""Drive a simulated lidar among people, into the cleaner."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

CLEANER = str(Path(__file__).with_name("cleaner.launch.py"))
SIM_ARGUMENTS = [
    ("world", "", "Map file to drive through; if empty, a built-in office"),
    ("seed", 0, "Seed of the people and the faults"),
    ("people", 6, "How many people walk about"),
    ("speed", 0.6, "Speed of the robot in m/s; 0 stands still"),
    ("drift", 1.0, "How much the odometry drifts: 0 is perfect, 1 typical"),
]


def generate_launch_description() -> LaunchDescription:
    lidar = Node(
        package="rpca_map_cleaner",
        executable="sim_lidar",
        namespace=LaunchConfiguration("namespace"),
        remappings=[
            *(
                (name, LaunchConfiguration(f"{name}_topic"))
                for name in ("map", "scan", "scan_image")
            ),
            ("/tf", LaunchConfiguration("tf_topic")),
            ("/tf_static", [LaunchConfiguration("tf_topic"), "_static"]),
        ],
        output="screen",
        parameters=[
            {
                name: ParameterValue(LaunchConfiguration(name), value_type=type(default))
                for name, default, _ in SIM_ARGUMENTS
            },
            {"publish_map": True, "publish_image": True},
        ],
    )
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=str(default), description=purpose)
                for name, default, purpose in SIM_ARGUMENTS
            ),
            DeclareLaunchArgument("input", default_value="scan", description="map, scan or image"),
            DeclareLaunchArgument("rviz_frame", default_value="odom", description="Frame of RViz"),
            IncludeLaunchDescription(PythonLaunchDescriptionSource(CLEANER)),
            lidar,
        ]
    )
