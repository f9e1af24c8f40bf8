"""A small differential-drive robot with a lidar: `cmd_vel` in; `scan`, `odom` and `tf` out."""

import math

import cv2
import numpy as np

from ..cleaning.masks import Groups
from ..errors import InputError
from ..grid import FREE, Grid
from .sdf import material

RADIUS, WHEEL_RADIUS, TRACK, LIDAR_HEIGHT = 0.15, 0.04, 0.22, 0.18  # metres
BEAMS = 720

# The odometry is the true pose, so the `odom` frame is the map's own.
HARMONIC_PLUGINS = f"""
<plugin filename="gz-sim-diff-drive-system" name="gz::sim::systems::DiffDrive">
  <left_joint>left_axle</left_joint><right_joint>right_axle</right_joint>
  <wheel_separation>{TRACK}</wheel_separation><wheel_radius>{WHEEL_RADIUS}</wheel_radius>
  <max_linear_acceleration>1</max_linear_acceleration>
  <min_linear_acceleration>-1</min_linear_acceleration>
  <topic>cmd_vel</topic>
</plugin>
<plugin filename="gz-sim-odometry-publisher-system" name="gz::sim::systems::OdometryPublisher">
  <odom_frame>odom</odom_frame><robot_base_frame>base_link</robot_base_frame>
  <odom_topic>odom</odom_topic><tf_topic>tf</tf_topic>
</plugin>"""
CLASSIC_PLUGINS = f"""
<plugin filename="libgazebo_ros_diff_drive.so" name="drive">
  <left_joint>left_axle</left_joint><right_joint>right_axle</right_joint>
  <wheel_separation>{TRACK}</wheel_separation><wheel_diameter>{2 * WHEEL_RADIUS}</wheel_diameter>
  <odometry_frame>odom</odometry_frame><robot_base_frame>base_link</robot_base_frame>
  <publish_odom>true</publish_odom><publish_odom_tf>true</publish_odom_tf>
</plugin>"""
HARMONIC_SCAN = "<topic>scan</topic><gz_frame_id>base_link</gz_frame_id>"
CLASSIC_SCAN = """
<plugin filename="libgazebo_ros_ray_sensor.so" name="lidar">
  <ros><remapping>~/out:=scan</remapping></ros>
  <output_type>sensor_msgs/LaserScan</output_type><frame_name>base_link</frame_name>
</plugin>"""


def free_cell(grid: Grid) -> tuple[int, int]:
    """Return the row and column with the most room, within walls if any such place is wide enough.

    Some maps paint the outdoors as free too.
    """
    free = np.pad(grid.cells == FREE, 1)
    room = cv2.distanceTransform(free.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)[1:-1, 1:-1]
    areas = Groups.of(np.pad(grid.cells == FREE, 1, constant_values=True))
    indoors = areas.labels[1:-1, 1:-1] != areas.labels[0, 0]
    for candidates in (room * indoors, room):
        row, column = divmod(int(candidates.argmax()), room.shape[1])
        if (candidates[row, column] - 1) * grid.resolution >= RADIUS:
            return row, column
    raise InputError(f"the map has no free place {2 * RADIUS:g} m wide for the robot")


def robot_model(x: float, y: float, z: float, classic: bool) -> str:
    """Return the robot, standing at a place and facing along x."""
    sensor, ray = ("ray", "ray") if classic else ("gpu_lidar", "lidar")
    body = (
        f"<geometry><cylinder><radius>{RADIUS}</radius><length>0.1</length></cylinder></geometry>"
    )
    return f"""
    <model name="robot">
      <pose>{x} {y} {z} 0 0 0</pose>
      <link name="base_link">
        <inertial><pose>0 0 0.04 0 0 0</pose>{_mass(3, 0.03)}</inertial>
        <collision name="body"><pose>0 0 0.08 0 0 0</pose>{body}</collision>
        <visual name="body"><pose>0 0 0.08 0 0 0</pose>{body}{material(0.9, 0.35, 0.1)}</visual>
        {_caster("front", 0.12)}
        {_caster("rear", -0.12)}
        <sensor name="lidar" type="{sensor}">
          <pose>0 0 {LIDAR_HEIGHT} 0 0 0</pose>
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
      <pose>0 {y} {WHEEL_RADIUS} 0 0 0</pose>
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
      <pose>{x} 0 0.0201 0 0 0</pose>{_ball(0.02)}
      <surface><friction><ode><mu>0</mu><mu2>0</mu2></ode></friction></surface>
    </collision>"""


def _ball(radius: float) -> str:
    return f"<geometry><sphere><radius>{radius}</radius></sphere></geometry>"


def _mass(kilograms: float, moment: float) -> str:
    moments = "".join(f"<{axis}>{moment}</{axis}>" for axis in ("ixx", "iyy", "izz"))
    return f"<mass>{kilograms}</mass><inertia>{moments}</inertia>"
