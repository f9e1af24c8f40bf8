"""ROS 1 and ROS 2 recordings, through the optional `rosbags` library."""
