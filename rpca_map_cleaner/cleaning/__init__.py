"""Maps and scans in, cleaned maps out. No files and no ROS."""
