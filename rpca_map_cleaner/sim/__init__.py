"""A floor plan, a moving lidar and its faults, for the demo, the tests and the benchmarks."""
