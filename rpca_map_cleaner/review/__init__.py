"""A page in the browser on which a map is corrected. All cleaning stays in Python."""
