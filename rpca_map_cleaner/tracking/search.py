"""Find where surfaces fit without a good guess: the turn by their normals, the shift by FFT."""

import math

import cv2
import numpy as np

from ..arrays import Floats, Points
from .matching import Doubt, Match, match
from .planar import Planar
from .surfaces import Surfaces, extent_of

BINS = 180  # directions of normals
CELL = 0.2  # metres
ELSEWHERE = 2 * CELL  # metres between two fits that differ
TURNS, SHIFTS = 4, 3  # candidates
REACH = 20.0  # metres from the middle of the moving surfaces that count


def search(
    moving: Surfaces, known: Surfaces, guess: Planar, metres: float, radians: float
) -> list[Match]:
    """Return the distinct fits within `metres` and `radians` of `guess`, best first."""
    near = moving[abs(moving.points) < REACH]
    known = known[abs(known.points - guess.shift) < abs(near.points).max(initial=0) + metres]
    if not len(near):
        return []
    peaks = [
        (score, Planar(guess.shift + shift, turn))
        for turn in likely_turns(near.normals, known.normals, guess.turn, radians)
        for score, shift in _shifts(
            Planar(0j, turn).apply(near.points), known.points - guess.shift, metres
        )
    ]
    peaks.sort(key=lambda peak: -peak[0])
    hopeful = [pose for score, pose in peaks[: 2 * SHIFTS] if score > 0.7 * peaks[0][0]]
    found: list[Match] = []
    for fit in sorted(
        (match(moving, known, pose, Doubt(CELL, 0.02)) for pose in hopeful), key=lambda m: -m.fit
    ):
        if all(other.pose.to(fit.pose).size(5) > ELSEWHERE for other in found):
            found.append(fit)
    return found


def likely_turns(
    moving: Points, known: Points, guess: float, radians: float, count: int = TURNS
) -> Floats:
    """Return the turns at which the two sets of normals agree best."""
    spectra = [
        np.fft.rfft(np.sqrt(np.histogram(np.angle(n[n != 0]), BINS, (-math.pi, math.pi))[0]))
        for n in (moving, known)
    ]
    blur = np.exp(-((np.arange(BINS // 2 + 1) / (BINS / 6)) ** 2))
    scores = np.fft.irfft(spectra[0].conj() * spectra[1] * blur, 4 * BINS)
    offsets = (
        np.arange(len(scores)) * math.tau / len(scores) - guess + math.pi
    ) % math.tau - math.pi
    is_peak = (
        (scores > np.roll(scores, 1)) & (scores >= np.roll(scores, -1)) & (abs(offsets) <= radians)
    )
    best = offsets[is_peak][np.argsort(-scores[is_peak])[:count]]
    return guess + (best if len(best) else np.zeros(1))


def _shifts(moving: Points, known: Points, metres: float) -> list[tuple[float, complex]]:
    """Return the best shifts of up to `metres` each way, with their overlaps."""
    margin = math.ceil(metres / CELL)
    corner, sides = extent_of(moving)
    shape = [int(side / CELL) + 2 for side in sides]
    wide = picture_of(
        known - corner + margin * CELL * (1 + 1j), [side + 2 * margin for side in shape]
    )
    scores = cv2.matchTemplate(blurred(wide), picture_of(moving - corner, shape), cv2.TM_CCORR)
    rows, columns = np.nonzero(
        (scores == cv2.dilate(scores, np.ones((5, 5), np.uint8))) & (scores > 1)
    )
    best = np.argsort(-scores[rows, columns])[:SHIFTS]
    return [
        (float(scores[y, x]), complex(x - margin, y - margin) * CELL)
        for y, x in zip(rows[best], columns[best], strict=True)
    ]


def picture_of(points: Points, shape: list[int], cell: float = CELL) -> Floats:
    """Return 1 in the cells that hold any of `points`."""
    rows, columns = (np.rint(part / cell).astype(int) for part in (points.imag, points.real))
    inside = (rows >= 0) & (rows < shape[0]) & (columns >= 0) & (columns < shape[1])
    picture = np.zeros(shape, np.float32)
    picture[rows[inside], columns[inside]] = 1
    return picture


def blurred(walls: Floats) -> Floats:
    """Widen the walls of a picture, so that a near miss scores too."""
    return np.asarray(np.minimum(4 * cv2.GaussianBlur(walls, (5, 5), 0.8), 1))
