"""The user's corrections, in metres of the map's frame."""
