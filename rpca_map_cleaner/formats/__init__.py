"""Map files, images and rosbags, to and from the package's own types."""
