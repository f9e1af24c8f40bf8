"""Drive a simulated lidar among people, into the cleaner."""

from launch import Action, LaunchDescription

from rpca_map_cleaner.ros.launching import PACKAGE, Arguments, cleaner, description, node

ARGUMENTS = {
    "world": ("", "Map file to drive through; if empty, a built-in office"),
    "seed": ("0", "Seed of the people and the faults"),
    "people": ("6", "How many people walk about"),
    "speed": ("0.6", "Speed of the robot in m/s; 0 stands still"),
    "drift": ("1.0", "How much the odometry drifts: 0 is perfect, 1 typical"),
    "input": ("scan", "map, scan or image"),
    "rviz_frame": ("odom", "Fixed frame of RViz"),
}


def start(arguments: Arguments) -> list[Action]:
    parameters = {
        "world": arguments["world"] and str(arguments.path("world")),
        **{name: arguments.number(name, int) for name in ("seed", "people")},
        **{name: arguments.number(name, float) for name in ("speed", "drift")},
        "publish_map": True,
        "publish_image": True,
    }
    return [*cleaner(arguments), node(arguments, PACKAGE, "sim_lidar", parameters)]


def generate_launch_description() -> LaunchDescription:
    return description(start, ARGUMENTS)
