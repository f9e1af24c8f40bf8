"""Start an RPLIDAR driver, and the cleaner on its scans."""

from launch import Action, LaunchDescription
from launch.substitutions import LaunchConfiguration

from rpca_map_cleaner.ros.launching import Arguments, cleaner, description, node, require

RATES = "A1, A2M8: 115200. A2M7, A2M12, A3, S1: 256000. C1: 460800. S2, S3: 1000000"
ARGUMENTS = {
    "driver_package": ("rplidar_ros", "Package of the driver, such as sllidar_ros2"),
    "driver_executable": ("", "If empty, rplidar_composition, or sllidar_node for sllidar_ros2"),
    "serial_port": ("/dev/ttyUSB0", "Port of the lidar"),
    "serial_baudrate": ("115200", RATES),
    "frame_id": ("laser", "Frame of the scans"),
    "rviz_frame": (LaunchConfiguration("frame_id"), "Frame of RViz; use odom or map on a robot"),
}


def start(arguments: Arguments) -> list[Action]:
    package, usual = arguments["driver_package"], "rplidar_composition"
    if package == "sllidar_ros2":
        require(package, "build https://github.com/Slamtec/sllidar_ros2 in your workspace")
        usual = "sllidar_node"
    parameters = {
        "serial_port": arguments["serial_port"],
        "serial_baudrate": arguments.number("serial_baudrate", int),
        "frame_id": arguments["frame_id"],
        "angle_compensate": True,
    }
    driver = node(arguments, package, arguments["driver_executable"] or usual, parameters)
    return [*cleaner(arguments, input="scan"), driver]


def generate_launch_description() -> LaunchDescription:
    return description(start, ARGUMENTS)
