"""Start an RPLIDAR driver, and the cleaner on its scans."""

import os
from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

CLEANER = str(Path(__file__).with_name("cleaner.launch.py"))
# The name of the executable in each distribution's apt package.
DRIVER = "rplidar_node" if os.environ.get("ROS_DISTRO") == "humble" else "rplidar_composition"
ARGUMENTS = [
    ("driver_package", "rplidar_ros", "Package of the driver, such as sllidar_ros2"),
    ("driver_executable", DRIVER, "Its executable; see `ros2 pkg executables`"),
    ("serial_port", "/dev/ttyUSB0", "Port of the lidar"),
    ("serial_baudrate", "115200", "115200 for the A1 and A2M8, 256000 for the A2M12, A3 and S1"),
    ("frame_id", "laser", "Frame of the scans"),
    ("rviz_frame", LaunchConfiguration("frame_id"), "Frame of RViz; use odom or map on a robot"),
]


def generate_launch_description() -> LaunchDescription:
    types = {"serial_port": str, "serial_baudrate": int, "frame_id": str}
    driver = Node(
        package=LaunchConfiguration("driver_package"),
        executable=LaunchConfiguration("driver_executable"),
        namespace=LaunchConfiguration("namespace"),
        remappings=[("scan", LaunchConfiguration("scan_topic"))],
        output="screen",
        parameters=[
            {
                name: ParameterValue(LaunchConfiguration(name), value_type=kind)
                for name, kind in types.items()
            },
            {"angle_compensate": True},
        ],
    )
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=default, description=purpose)
                for name, default, purpose in ARGUMENTS
            ),
            IncludeLaunchDescription(
                PythonLaunchDescriptionSource(CLEANER),
                launch_arguments=[("input", "scan")],
            ),
            driver,
        ]
    )
