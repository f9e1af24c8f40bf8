"""Run a world from `rpca-map export --robot` in Gazebo, and clean what its lidar sees.

Needs ros_gz_bridge for Gazebo Harmonic, as ROS 2 Jazzy and later have it.
"""

from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    IncludeLaunchDescription,
    OpaqueFunction,
    Shutdown,
)
from launch.conditions import IfCondition
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

CLEANER = str(Path(__file__).with_name("cleaner.launch.py"))
BRIDGED = [
    "/clock@rosgraph_msgs/msg/Clock[gz.msgs.Clock",
    "/scan@sensor_msgs/msg/LaserScan[gz.msgs.LaserScan",
    "/odom@nav_msgs/msg/Odometry[gz.msgs.Odometry",
    "/tf@tf2_msgs/msg/TFMessage[gz.msgs.Pose_V",
    "/cmd_vel@geometry_msgs/msg/Twist]gz.msgs.Twist",
]


def simulator(context: LaunchContext) -> list[ExecuteProcess]:
    world = Path(LaunchConfiguration("world").perform(context)).expanduser().resolve()
    if world.is_dir():
        world /= "world.sdf"
    if not world.is_file():
        raise FileNotFoundError(f"{world}: no such world; make one with rpca-map export --robot")
    has_window = IfCondition(LaunchConfiguration("gui")).evaluate(context)
    # Not through ros_gz_sim's launch file, which hands the path to a shell.
    flags = [] if has_window else ["-s", "--headless-rendering"]
    command = ["gz", "sim", "-r", *flags, str(world)]
    return [ExecuteProcess(cmd=command, output="screen", on_exit=Shutdown())]


def generate_launch_description() -> LaunchDescription:
    bridge = Node(
        package="ros_gz_bridge",
        executable="parameter_bridge",
        namespace=LaunchConfiguration("namespace"),
        arguments=BRIDGED,
        remappings=[
            ("/scan", LaunchConfiguration("scan_topic")),
            ("/tf", LaunchConfiguration("tf_topic")),
            ("/odom", "odom"),
            ("/cmd_vel", "cmd_vel"),
        ],
        output="screen",
    )
    arguments = [
        ("world", None, "Exported folder, or its world.sdf"),
        ("gui", "true", "Show Gazebo's window"),
        ("input", "scan", "What the cleaner takes"),
        ("use_sim_time", "true", "Follow Gazebo's clock"),
        ("rviz_frame", "odom", "Fixed frame of RViz"),
    ]
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=default, description=purpose)
                for name, default, purpose in arguments
            ),
            OpaqueFunction(function=simulator),
            IncludeLaunchDescription(PythonLaunchDescriptionSource(CLEANER)),
            bridge,
        ]
    )
