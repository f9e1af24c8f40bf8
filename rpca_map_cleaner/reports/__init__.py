"""Pictures and figures that show a result to a person."""
