"""Files and messages, to and from the package's own types. It drives nothing and draws nothing."""
