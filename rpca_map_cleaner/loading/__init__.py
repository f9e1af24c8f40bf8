"""What to make of a file that `formats` has read: a map's faint marks, a bag's poses and clock."""
