"""A small differential-drive robot with a lidar: `cmd_vel` in; `scan`, `odom` and `tf` out."""

import math

from ..grid import Pose
from .sdf import material

RADIUS, WHEEL_RADIUS, TRACK, LIDAR_HEIGHT = 0.15, 0.04, 0.22, 0.18  # metres
BEAMS = 720
# For the casters, and for the body, which would otherwise jam between two posts.
SLIPPERY = "<surface><friction><ode><mu>0</mu><mu2>0</mu2></ode></friction></surface>"

# The odometry is the true pose, so the `odom` frame is the map's own. Stock Nav2 asks for both
# base_link and base_footprint. With a plugin for each, no other node has to link them.
HARMONIC_PLUGINS = f"""
<plugin filename="gz-sim-diff-drive-system" name="gz::sim::systems::DiffDrive">
  <left_joint>left_axle</left_joint><right_joint>right_axle</right_joint>
  <wheel_separation>{TRACK}</wheel_separation><wheel_radius>{WHEEL_RADIUS}</wheel_radius>
  <max_linear_acceleration>1</max_linear_acceleration>
  <min_linear_acceleration>-1</min_linear_acceleration>
  <topic>cmd_vel</topic>
</plugin>""" + "".join(
    f"""
<plugin filename="gz-sim-odometry-publisher-system" name="gz::sim::systems::OdometryPublisher">
  <odom_frame>odom</odom_frame><robot_base_frame>{frame}</robot_base_frame>
  <odom_topic>{topic}</odom_topic><tf_topic>tf</tf_topic><dimensions>3</dimensions>
</plugin>"""
    for frame, topic in (("base_link", "odom"), ("base_footprint", "footprint_odom"))
)
CLASSIC_PLUGINS = "".join(
    f"""
<plugin filename="libgazebo_ros_diff_drive.so" name="{name}">
  <left_joint>left_axle</left_joint><right_joint>right_axle</right_joint>
  <wheel_separation>{TRACK}</wheel_separation><wheel_diameter>{2 * WHEEL_RADIUS}</wheel_diameter>
  <odometry_frame>odom</odometry_frame><robot_base_frame>{frame}</robot_base_frame>
  <publish_odom>{odom}</publish_odom><publish_odom_tf>true</publish_odom_tf>
</plugin>"""
    for name, frame, odom in (
        ("drive", "base_link", "true"),
        ("footprint", "base_footprint", "false"),
    )
)
HARMONIC_SCAN = "<topic>scan</topic><gz_frame_id>base_link</gz_frame_id>"
CLASSIC_SCAN = """
<plugin filename="libgazebo_ros_ray_sensor.so" name="lidar">
  <ros><remapping>~/out:=scan</remapping></ros>
  <output_type>sensor_msgs/LaserScan</output_type><frame_name>base_link</frame_name>
</plugin>"""


def robot_model(start: Pose, ground: float, classic: bool) -> str:
    """Return the robot at `start`, on ground of that height.

    Its origin is on the axle: Nav2 drops returns below z = 0, where the least tilt would put them.
    """
    sensor, ray = ("ray", "ray") if classic else ("gpu_lidar", "lidar")
    body = (
        f"<geometry><cylinder><radius>{RADIUS}</radius><length>0.1</length></cylinder></geometry>"
    )
    return f"""
    <model name="robot">
      <pose>{start.x} {start.y} {ground + WHEEL_RADIUS} 0 0 {start.yaw}</pose>
      <link name="base_link">
        <inertial>{_mass(3, 0.03)}</inertial>
        <collision name="body"><pose>0 0 0.04 0 0 0</pose>{body}{SLIPPERY}</collision>
        <visual name="body"><pose>0 0 0.04 0 0 0</pose>{body}{material(0.9, 0.35, 0.1)}</visual>
        {_caster("front", 0.12)}
        {_caster("rear", -0.12)}
        <sensor name="lidar" type="{sensor}">
          <pose>0 0 {LIDAR_HEIGHT - WHEEL_RADIUS:g} 0 0 0</pose>
          <always_on>true</always_on>
          <update_rate>10</update_rate>
          <{ray}>
            <scan><horizontal>
              <samples>{BEAMS}</samples>
              <min_angle>{-math.pi}</min_angle><max_angle>{math.pi - math.tau / BEAMS}</max_angle>
            </horizontal></scan>
            <range><min>0.1</min><max>12</max></range>
          </{ray}>
          {CLASSIC_SCAN if classic else HARMONIC_SCAN}
        </sensor>
      </link>
      {_wheel("left", TRACK / 2)}
      {_wheel("right", -TRACK / 2)}
      {CLASSIC_PLUGINS if classic else HARMONIC_PLUGINS}
    </model>"""


def _wheel(side: str, y: float) -> str:
    ball = _ball(WHEEL_RADIUS)  # touches the ground at one point, so the robot turns true
    return f"""
    <link name="{side}_wheel">
      <pose>0 {y} 0 0 0 0</pose>
      <inertial>{_mass(0.3, 0.0003)}</inertial>
      <collision name="tyre">{ball}</collision>
      <visual name="tyre">{ball}{material(0.1, 0.1, 0.1)}</visual>
    </link>
    <joint name="{side}_axle" type="revolute">
      <parent>base_link</parent><child>{side}_wheel</child><axis><xyz>0 1 0</xyz></axis>
    </joint>"""


def _caster(name: str, x: float) -> str:
    """A slippery ball, a hair off the ground so that the wheels carry the weight."""
    return f"""
    <collision name="{name}_caster">
      <pose>{x} 0 -0.0199 0 0 0</pose>{_ball(0.02)}
      {SLIPPERY}
    </collision>"""


def _ball(radius: float) -> str:
    return f"<geometry><sphere><radius>{radius}</radius></sphere></geometry>"


def _mass(kilograms: float, moment: float) -> str:
    moments = "".join(f"<{axis}>{moment}</{axis}>" for axis in ("ixx", "iyy", "izz"))
    return f"<mass>{kilograms}</mass><inertia>{moments}</inertia>"
