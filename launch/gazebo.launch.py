"""Run a world from `rpca-map export --robot` in Gazebo, with the cleaner, its map and Nav2."""

import shutil
from pathlib import Path

from launch import Action, LaunchDescription
from launch.actions import ExecuteProcess, GroupAction, IncludeLaunchDescription, Shutdown
from launch.launch_description_sources import PythonLaunchDescriptionSource

from rpca_map_cleaner.errors import InputError, MissingExtraError
from rpca_map_cleaner.gazebo.sdf import SIGNATURE
from rpca_map_cleaner.ros.launching import (
    DISTRO,
    PACKAGE,
    Arguments,
    apt_hint,
    cleaner,
    description,
    node,
    require,
)

IS_STAMPED = DISTRO not in ("", "humble", "iron", "jazzy")  # Nav2's default since Kilted
ARGUMENTS = {
    "world": (None, "Exported folder, or its world.sdf"),
    "gui": ("true", "Show Gazebo's window"),
    "serve_map": ("false", "Publish the world's map, and the frame 'map'"),
    "nav2": ("false", "Also start nav2_bringup on that map"),
    "nav2_params_file": ("", "Parameters of Nav2; if empty, its own"),
    "stamped": (str(IS_STAMPED).lower(), "cmd_vel is a TwistStamped, and not a Twist"),
    "input": ("scan", "What the cleaner takes"),
    "use_sim_time": ("true", "Follow Gazebo's clock"),
    "rviz_frame": ("odom", "Fixed frame of RViz"),
}


def start(arguments: Arguments) -> list[Action]:
    world = arguments.path("world")
    world = world / "world.sdf" if world.is_dir() else world
    sdf = world.read_bytes() if world.is_file() else b""
    if b"<world" not in sdf:
        raise InputError(f"{world}: no such world; make one with rpca-map export --robot")
    actions = cleaner(arguments)
    is_classic = b"libgazebo_ros_" in sdf or (SIGNATURE.encode() in sdf and b"gz-sim-" not in sdf)
    actions += (classic if is_classic else harmonic)(arguments, world)
    if arguments.switch("serve_map") or arguments.switch("nav2"):
        if not (path := world.with_name("map.yaml")).is_file():
            raise InputError(f"{path}: is missing, so it cannot be served; export the world again")
        actions.append(node(arguments, PACKAGE, "world_map", {"map": str(path)}))
    if arguments.switch("nav2"):
        if b"base_footprint" not in sdf:
            raise InputError(f"{world}: has no robot for Nav2; export it again with --robot")
        actions.insert(0, nav2(arguments))  # first, as it may still fail
    return actions


def harmonic(arguments: Arguments, world: Path) -> list[Action]:
    twist = "TwistStamped" if arguments.switch("stamped") else "Twist"
    bridged = [
        "/clock@rosgraph_msgs/msg/Clock[gz.msgs.Clock",
        "/scan@sensor_msgs/msg/LaserScan[gz.msgs.LaserScan",
        "/odom@nav_msgs/msg/Odometry[gz.msgs.Odometry",
        "/tf@tf2_msgs/msg/TFMessage[gz.msgs.Pose_V",
        f"/cmd_vel@geometry_msgs/msg/{twist}]gz.msgs.Twist",
    ]
    topics = [("/scan", arguments["scan_topic"]), ("/odom", "odom"), ("/cmd_vel", "cmd_vel")]
    command = [
        "gz",
        "sim",
        "-r",
        *([] if arguments.switch("gui") else ["-s", "--headless-rendering"]),
    ]
    if DISTRO == "humble" and not shutil.which("gz"):
        raise MissingExtraError("Humble comes with Gazebo Classic; export with --gazebo classic")
    return [
        simulator([*command, str(world)], "ros-gz"),
        node(arguments, "ros_gz_bridge", "parameter_bridge", {}, words=bridged, remappings=topics),
    ]


def classic(arguments: Arguments, world: Path) -> list[Action]:
    """The robot's plugins speak ROS themselves, and one more gives the clock."""
    require("gazebo_plugins")
    require_plain_topics(arguments, "a Classic world")
    program = "gazebo" if arguments.switch("gui") else "gzserver"
    return [simulator([program, "-s", "libgazebo_ros_init.so", str(world)], "gazebo-ros-pkgs")]


def simulator(command: list[str], package: str) -> Action:
    """Not through Gazebo's own launch files, which hand the path to a shell."""
    if not shutil.which(command[0]):
        raise MissingExtraError(f"the program {command[0]} is not installed; {apt_hint(package)}")
    # After Ctrl-C, a second shutdown would be an error.
    return ExecuteProcess(
        cmd=command,
        output="screen",
        on_exit=lambda _, context: [] if context.is_shutdown else [Shutdown()],
    )


def nav2(arguments: Arguments) -> Action:
    """Start it without AMCL: the odometry is the true pose, so no initial pose is needed."""
    folder = require("nav2_bringup") / "share/nav2_bringup/launch"
    require_plain_topics(arguments, "nav2:=true")
    given = dict.fromkeys(("use_localization", "use_keepout_zones", "use_speed_zones"), "False")
    given["use_sim_time"] = "True"
    if arguments["nav2_params_file"]:
        given["params_file"] = str(arguments.path("nav2_params_file"))
    # Humble's bringup cannot leave AMCL out, and Kilted's parameters load through no other file.
    file = folder / ("navigation_launch.py" if DISTRO == "humble" else "bringup_launch.py")
    source = PythonLaunchDescriptionSource(str(file))
    # Without the group, Nav2 would take the cleaner's params_file for its own.
    return GroupAction(
        [IncludeLaunchDescription(source, launch_arguments=given.items())], forwarding=False
    )


def require_plain_topics(arguments: Arguments, user: str) -> None:
    for name, plain in (
        ("namespace", ""),
        ("scan_topic", "scan"),
        ("map_topic", "map"),
        ("tf_topic", "tf"),
    ):
        if arguments[name].lstrip("/") != plain:
            raise InputError(f"{user} uses the usual topics, so leave out {name}")


def generate_launch_description() -> LaunchDescription:
    return description(start, ARGUMENTS)
