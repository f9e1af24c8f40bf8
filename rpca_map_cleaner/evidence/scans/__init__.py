"""Scans and transforms in; cleaned scans and a map of what stays out."""
