"""Rendered scans: pictures in which each lidar return is a dot."""
