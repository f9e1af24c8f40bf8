"""What the launch files share.

An error after the first process has started leaves that process running. So each file has one
function that reads and checks every argument, and only then returns what to start.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from ament_index_python import PackageNotFoundError, get_package_prefix
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare
from rclpy.validate_namespace import validate_namespace
from rclpy.validate_topic_name import validate_topic_name

from ..errors import InputError, MissingExtraError
from .parameters import path_of
from .settings import NodeSettings

Number = TypeVar("Number", int, float)
Declared = Mapping[str, tuple[Any, str]]  # each argument's default, or None, and its purpose

PACKAGE = "rpca_map_cleaner"
DISTRO = os.environ.get("ROS_DISTRO", "")
PARAMETERS = PathJoinSubstitution([FindPackageShare(PACKAGE), "config", "cleaner.yaml"])
VIEW = PathJoinSubstitution([FindPackageShare(PACKAGE), "config", "cleaner.rviz"])
TOPICS = {
    "map": "Occupancy grid to clean",
    "scan": "Laser scans to clean",
    "scan_image": "Rendered scans to clean",
    "map_clean": "Where the cleaned map goes",
    "map_noise": "Where the removed noise goes",
    "map_keepout": "Where the edits' keep-out mask goes",
    "scan_clean": "Where the scans without moving returns go",
    "scan_image_clean": "Where the cleaned pictures go",
}
CLEANER_ARGUMENTS: Declared = {
    "namespace": ("", "Namespace of the node and its topics"),
    "params_file": (PARAMETERS, "Parameter file"),
    "input": ("", "map, scan or image; if empty, as the parameter file says"),
    "edits": ("", "File of corrections; if empty, as the parameter file says"),
    "base_map": ("", "Saved map to keep current; if empty, as the parameter file says"),
    "use_sim_time": ("", "true or false; if empty, as the parameter file says"),
    **{f"{topic}_topic": (topic, purpose) for topic, purpose in TOPICS.items()},
    "tf_topic": ("/tf", "Where the poses are; 'tf' for a robot with TF in its namespace"),
    "rviz": ("false", "Also start RViz"),
    "rviz_frame": ("map", "Fixed frame of RViz"),
}


class Arguments:
    """The arguments of one launch."""

    def __init__(self, context: LaunchContext) -> None:
        self._context = context

    def __getitem__(self, name: str) -> str:
        return str(LaunchConfiguration(name).perform(self._context))

    def switch(self, name: str) -> bool:
        if (word := self[name].lower()) not in ("true", "1", "false", "0"):
            raise InputError(f"{name} must be true or false, not {self[name]!r}")
        return word in ("true", "1")

    def number(self, name: str, kind: type[Number]) -> Number:
        try:
            return kind(self[name])
        except ValueError as error:
            raise InputError(
                f"{name} must be of type {kind.__name__}, not {self[name]!r}"
            ) from error

    def path(self, name: str) -> Path:
        """Return a path that exists. A shell leaves the ~ in `name:=~/x` as it is."""
        if not (path := path_of(self[name]).absolute()).exists():
            raise InputError(f"{name}: {path} does not exist")
        return path


def description(start: Callable[[Arguments], list[Action]], own: Declared) -> LaunchDescription:
    """Declare a file's `own` arguments, then the cleaner's others, and run what `start` returns."""
    declared = {**own, **CLEANER_ARGUMENTS, **own}  # its own come first, and win
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=purpose)
        for name, (default, purpose) in declared.items()
    ]
    starting = OpaqueFunction(function=lambda context: start(Arguments(context)))
    return LaunchDescription([*declarations, starting])


def require(package: str, how: str = "") -> Path:
    """Return the prefix of an installed package, or else say how to install it."""
    try:
        return Path(get_package_prefix(package))
    except PackageNotFoundError as error:
        how = how or apt_hint(package)
        raise MissingExtraError(f"the package {package} is not installed; {how}") from error


def apt_hint(package: str) -> str:
    """Say how to install a ROS package."""
    return f"run: sudo apt install ros-$ROS_DISTRO-{package.replace('_', '-')}"


def node(
    arguments: Arguments,
    package: str,
    executable: str,
    parameters: Mapping[str, object],
    *,
    files: tuple[Path, ...] = (),
    words: Sequence[object] = (),
    remappings: Sequence[tuple[str, str]] = (),
) -> Node:
    """Return a node that is installed, in the launch's namespace and on its topics."""
    installed = sorted(path.name for path in (require(package) / "lib" / package).glob("*"))
    if executable not in installed:
        raise InputError(f"{package} has no executable {executable}, only: {', '.join(installed)}")
    topics = [(topic, arguments[f"{topic}_topic"]) for topic in TOPICS]
    topics += [(f"/tf{end}", arguments["tf_topic"] + end) for end in ("", "_static")]
    validate_namespace("/" + arguments["namespace"].removeprefix("/"))
    for _, name in topics:
        validate_topic_name(name)
    # With a type, a text such as "1" or "on" stays a text.
    typed = {
        name: ParameterValue(value, value_type=type(value)) for name, value in parameters.items()
    }
    return Node(
        package=package,
        executable=executable,
        namespace=arguments["namespace"],
        remappings=[*remappings, *topics],
        parameters=[*map(str, files), typed],
        output="screen",
        arguments=list(words),
    )


def cleaner(arguments: Arguments, **fixed: object) -> list[Action]:
    """Return the cleaner, and RViz if it is asked for. `fixed` parameters overrule all others."""
    # An argument that was left empty must not override the parameter file.
    given: dict[str, object] = {
        n: arguments[n] for n in ("input", "edits", "base_map") if arguments[n]
    }
    if arguments["use_sim_time"]:
        given["use_sim_time"] = arguments.switch("use_sim_time")
    parameters, files = given | fixed, (arguments.path("params_file"),)
    if "input" in parameters:
        NodeSettings.declarations()["input"].check("input", parameters["input"])
    nodes = [node(arguments, PACKAGE, "map_cleaner", parameters, files=files)]
    if arguments.switch("rviz"):
        view = ["-d", VIEW, "-f", arguments["rviz_frame"]]
        nodes.append(node(arguments, "rviz2", "rviz2", parameters, files=files, words=view))
    return nodes
