"""Wheel odometry, which drifts."""

import numpy as np

from ..arrays import Floats

# Worn tyres overstate the way, skidding ones the turns, and unequal ones make the robot veer.
TOO_FAR, TOO_SHARP, VEER = 0.02, 0.01, 0.003  # shares, and radians a metre


class Odometer:
    """Reads true poses in order of time. `drift` scales the errors: 0 is perfect, 1 typical."""

    def __init__(self, drift: float = 1.0) -> None:
        self._drift = drift
        self._last: tuple[Floats, Floats] | None = None  # a true pose, and its reading

    def read(self, poses: Floats) -> Floats:
        """Return what the wheels make of the next (n, 3) `poses`, as x, y and yaw."""
        true, told = self._last or (poses[0], poses[0])
        steps = np.diff(poses, axis=0, prepend=[true])
        shifts = (steps[:, 0] + 1j * steps[:, 1]) * (1 + self._drift * TOO_FAR)
        slips = self._drift * (TOO_SHARP * steps[:, 2] + VEER * abs(shifts))
        errors = told[2] - true[2] + slips.cumsum()
        places = complex(*told[:2]) + (shifts * np.exp(1j * errors)).cumsum()
        readings = np.column_stack([places.real, places.imag, poses[:, 2] + errors])
        self._last = poses[-1], readings[-1]
        return readings
