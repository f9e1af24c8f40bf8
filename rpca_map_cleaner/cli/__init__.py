"""The `rpca-map` command: arguments in, one library call, a report out."""
