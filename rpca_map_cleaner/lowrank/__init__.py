"""Robust PCA and PCA. Knows arrays, and nothing of maps."""
