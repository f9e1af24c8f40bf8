"""From a grid to a Gazebo world: a mesh or a heightmap, and the SDF around it."""
