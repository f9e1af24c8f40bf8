"""Start the cleaner. The other launch files start it too, and take its arguments."""

from launch import LaunchDescription

from rpca_map_cleaner.ros.launching import cleaner, description


def generate_launch_description() -> LaunchDescription:
    return description(cleaner, {})
