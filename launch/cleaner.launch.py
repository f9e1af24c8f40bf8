"""Start the cleaner. The other launch files include this one, and take its arguments too."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare

PACKAGE = "rpca_map_cleaner"
CONFIG = PathJoinSubstitution([FindPackageShare(PACKAGE), "config"])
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
OVERRIDES = {"input": str, "edits": str, "base_map": str, "use_sim_time": bool}


def nodes(context: LaunchContext) -> list[Node]:
    # An argument that was left empty must not override the parameter file.
    overrides = {
        name: ParameterValue(LaunchConfiguration(name), value_type=kind)
        for name, kind in OVERRIDES.items()
        if LaunchConfiguration(name).perform(context)
    }
    shared = {
        "namespace": LaunchConfiguration("namespace"),
        "remappings": [
            *((topic, LaunchConfiguration(f"{topic}_topic")) for topic in TOPICS),
            ("/tf", LaunchConfiguration("tf_topic")),
            ("/tf_static", [LaunchConfiguration("tf_topic"), "_static"]),
        ],
        "parameters": [LaunchConfiguration("params_file"), overrides],
    }
    view = ["-d", PathJoinSubstitution([CONFIG, "cleaner.rviz"])]
    return [
        Node(package=PACKAGE, executable="map_cleaner", output="screen", **shared),
        Node(
            package="rviz2",
            executable="rviz2",
            arguments=[*view, "-f", LaunchConfiguration("rviz_frame")],
            condition=IfCondition(LaunchConfiguration("rviz")),
            **shared,
        ),
    ]


def generate_launch_description() -> LaunchDescription:
    arguments = [
        ("namespace", "", "Namespace of the node and its topics"),
        ("params_file", PathJoinSubstitution([CONFIG, "cleaner.yaml"]), "Parameter file"),
        ("input", "", "map, scan or image; if empty, as the parameter file says"),
        ("edits", "", "File of corrections; if empty, as the parameter file says"),
        ("base_map", "", "Saved map to keep current; if empty, as the parameter file says"),
        ("use_sim_time", "", "true or false; if empty, as the parameter file says"),
        *((f"{topic}_topic", topic, purpose) for topic, purpose in TOPICS.items()),
        ("tf_topic", "/tf", "Where the poses are; 'tf' for a robot with TF in its namespace"),
        ("rviz", "false", "Also start RViz"),
        ("rviz_frame", "map", "Fixed frame of RViz"),
    ]
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=default, description=purpose)
                for name, default, purpose in arguments
            ),
            OpaqueFunction(function=nodes),
        ]
    )
