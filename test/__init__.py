"""A package, so that the benchmarks can import `node_rig`."""
