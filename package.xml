<?xml version="1.0"?>
<package format="3">
  <name>rpca_map_cleaner</name>
  <version>0.1.0</version>
  <description>Clean 2D lidar maps with Robust PCA, live or from files, for Nav2 and Gazebo</description>
  <maintainer email="maintainers@users.noreply.rpcamapcleaner.example">Rpcamapcleaner maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- Without it, apt's numpy uses the reference BLAS, which is several times slower. -->
  <exec_depend>libopenblas-dev</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <exec_depend>python3-yaml</exec_depend>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2bag</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <!-- rviz2, ros_gz, Nav2 and a lidar's driver are optional; see docs/node.md. -->

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
