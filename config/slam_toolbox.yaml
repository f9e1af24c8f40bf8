# slam_toolbox on the cleaned scans. Give it as slam_params_file, or add scan_topic to your own.
slam_toolbox:
  ros__parameters:
    scan_topic: /scan_clean
    mode: mapping
    map_frame: map
    odom_frame: odom
    base_frame: base_footprint
    resolution: 0.05

    # This file takes the place of the stock mapper_params_online_async.yaml. These are its values
    # where slam_toolbox would otherwise fall back on others.
    ceres_preconditioner: SCHUR_JACOBI
    ceres_trust_strategy: LEVENBERG_MARQUARDT
    enable_interactive_mode: true
    map_update_interval: 5.0
    max_laser_range: 20.0
    minimum_distance_penalty: 0.5
    minimum_time_interval: 0.5
    stack_size_to_use: 40000000
    transform_publish_period: 0.02
    transform_timeout: 0.2
