"""Keep a saved map current while the robot navigates on it.

Start Nav2 with the same file as its `map`, and with the keys of config/nav2_update.yaml. AMCL then
keeps the base map on /map, and the planner gets the current one on /map_clean.
"""

from launch import Action, LaunchDescription

from rpca_map_cleaner.ros.launching import Arguments, cleaner, description


def start(arguments: Arguments) -> list[Action]:
    return cleaner(arguments, input="scan", base_map=str(arguments.path("base_map")))


def generate_launch_description() -> LaunchDescription:
    return description(start, {"base_map": (None, "The YAML of the map that AMCL uses")})
