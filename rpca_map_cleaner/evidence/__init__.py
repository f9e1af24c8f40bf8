"""Scans and rendered pictures to `Evidence`. Robust PCA across time is here."""
