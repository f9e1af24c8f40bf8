"""The ROS 2 nodes: thin wrappers, and the only importers of rclpy."""
