# The parameters of map_cleaner, at their defaults. Copy this file to change them.
# Written by `make settings` from the declarations in the source.
/**:
  ros__parameters:

    # What to clean: the topic map, scan or scan_image (map, scan, image)
    input: "map"
    # Topics of the lidars that make one map, separated by spaces; the first leads
    scan_topics: "scan"
    # Shortest time between two maps made from scans or images (0.1 to 3600 s)
    publish_period: 1.0
    # With input scan: a saved map to keep current, at AMCL's poses
    base_map: ""
    # File of corrections to every map; it is read again when it changes
    edits: ""
    # The only folder that ~/save and ~/export write to
    output_dir: "~/rpca_maps"

    # Ways that a robot of this radius could use stay open (0.02 to 2 m)
    robot_radius: 0.1
    # Widest window or break that may be sealed (0 to 3 m)
    max_gap: 1.2
    # Side of the tiles within which walls count as straight (1 to 6 m)
    tile_size: 2.4
    # Longest mark on the floor that may be taken for noise; 0 keeps them all (0 to 1 m)
    max_speck: 0.3
    # Mapping is over: keep the building, drop the views from it, and close its outline
    finish: false

    # Side of a cell of the map built from scans (0.01 to 0.5 m)
    cell_size: 0.05
    # Returns from further away are not mapped (1 to 100 m)
    max_range: 20.0
    # A lasting change is in the map after being in view for this long (2 to 600 s)
    settle_time: 20.0
    # Frame of the map built from scans; if empty, 'map', or else anchored in the odometry's
    grid_frame: ""
    # Frame of the odometry, which is a first guess for tracking
    odom_frame: "odom"
    # How long a scan waits for odometry before it is placed without (0 to 5 s)
    transform_wait: 0.2

    # Side of a pixel in a rendered scan or a bare map image (0.001 to 10 m)
    resolution: 0.05

    # How the walls are built (mesh, heightmap)
    format: "mesh"
    # Which Gazebo opens it (harmonic, classic)
    gazebo: "harmonic"
    # Height of the walls (0.01 to 100 m)
    wall_height: 1.0
    # How far the mesh may leave the cells to straighten walls; 0 is exact (0 to 1 m)
    simplify: 0.0
    # Build walls on unknown cells too
    unknown_solid: false
    # Add a small differential-drive robot with a lidar
    robot: false
    # Write a model folder for your own world, instead of a world
    model: false
