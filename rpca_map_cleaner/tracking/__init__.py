"""Where each scan was taken: odometry, scan matching and loops. No files, no ROS."""
