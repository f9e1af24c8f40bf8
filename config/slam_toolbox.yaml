# slam_toolbox on the cleaned scans. Give it as slam_params_file, or add scan_topic to your own.
slam_toolbox:
  ros__parameters:
    scan_topic: /scan_clean
    mode: mapping
    map_frame: map
    odom_frame: odom
    base_frame: base_footprint
    resolution: 0.05
    max_laser_range: 12.0
