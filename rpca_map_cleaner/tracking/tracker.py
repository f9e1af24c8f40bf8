"""Follow the lidar from scan to scan, by matching each against the surfaces that have stayed."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .body import without_body
from .gaps import is_possible, is_vouched_for
from .guessing import COASTING, Guess, Guesser
from .landmarks import Landmarks
from .matching import CLOSE, EXACT, HELD, PINNED, Doubt, Match, match
from .odometry import USUAL_PERIOD, Reading
from .planar import AT_REST, Planar
from .search import search
from .surfaces import Surfaces, surfaces_of
from .sweep import Sweep
from .sweep_timing import SweepTimer, View

FEWEST, ENOUGH = 8, 256  # points of a scan that are matched
KEY_METRES, KEY_SECONDS = 0.2, 2.0  # between the scans that are added to the landmarks
LOST, GOOD = 0.25, 0.6  # fits: one that places no scan, and one at which little of it is new
RETRY = 0.75  # of the usual fit; with less, the guess may have been too far off
BETTER = 0.1  # fit by which another place must beat the guessed one, and again for each metre
SLIP = 0.1  # share of a step by which odometry may be wrong; more lets false loops close
CREEP = 0.1  # metres a second that a lidar may move unnoticed
FURTHEST = 15.0  # metres of a search; it grows by a metre and a radian in each blind second
WIDE = Doubt(0.2, 0.1)


class Fix(NamedTuple):
    """Where the leading lidar was halfway through a sweep, and how it moved during it."""

    pose: Planar
    motion: Planar
    sweep: Sweep  # in its frame: right side up, without the robot's body, but still skewed
    is_confirmed: bool  # the returns fit there, or are too few to object
    is_untested: bool = False  # it turned, before the sweep's timing was put to the test
    shows_mirror: bool = False  # so every earlier fix is wrong
    shows_timing: bool = False  # so every earlier fix in a turn is skewed


class Attempt(NamedTuple):
    """A match, and the surfaces that were matched, with the motion of `guess` taken out."""

    found: Match
    scan: Surfaces
    phases: Floats
    guess: Guess


class Tracker:
    """Poses are in the frame of the first scan. Surfaces are remembered for `memory` metres."""

    def __init__(self, memory: float) -> None:
        self._memory, self._flips = memory, 0
        self.lidars: dict[str, SweepTimer] = {}
        self.start_over()

    @property
    def is_upside_down(self) -> bool:
        """Whether the scans are mirrored before use."""
        return self._flips % 2 == 1

    def start_over(self) -> None:
        """Forget the poses and surfaces, but not which side is up, nor the lidars' timing."""
        self.guesser, self.pose, self.travelled = Guesser(), AT_REST, 0.0
        self.slack = np.zeros((2, 2))  # metres, by direction, for which nothing held the pose
        self._has_moved = False
        self.forget()
        for lidar in self.lidars.values():
            lidar.start_over()

    def forget(self) -> None:
        """Go on from the next scan, wherever it was taken."""
        self.landmarks = Landmarks(self._memory)
        self.last: Reading | None = None  # that was placed
        self._odometry: Planar | None = None  # at that scan; carried on through a silence
        self.is_torn = False  # the odometry has failed across a gap, and so counts no more
        self._unmerged: tuple[Surfaces, Planar, Sweep, Planar] | None = None
        self._keys: dict[str, tuple[Planar, float]] = {}

    def guesses(self, reading: Reading) -> list[Guess]:
        """Return the steps from `pose` that may lead to `reading`, the likeliest first."""
        if reading.lidar not in self.lidars:
            self.lidars[reading.lidar] = SweepTimer(reading)
        driven = self._step_by_slam(reading) or self._driven(reading)
        return self.guesser.guesses(driven, reading.rate, self._seconds(reading))

    def add(self, reading: Reading, *, trusts_wheels: bool = False) -> Fix | None:
        """Place the next scan, if it can be."""
        self.catch_up()
        guesses, seconds = self.guesses(reading), self._seconds(reading)
        lidar = self.lidars[reading.lidar]
        whole = reading.sweep.mirrored() if self.is_upside_down else reading.sweep
        sweep = without_body(whole, lidar.body.cells)
        if (attempt := self._best(sweep, guesses, lidar, seconds)) is None:
            return None

        found, scan, phases, guess = attempt
        if not (self._has_moved or guess.is_odometry):  # or it would coast off after a passer-by
            found = found.firmly(self.pose)
        self._has_moved |= bool(found.pose.size() > KEY_METRES)
        is_telling = lidar.usual_fit and min(len(scan), len(self.landmarks.steady)) > 4 * FEWEST
        is_confirmed = found.fit >= LOST or not is_telling
        if seconds > COASTING and is_telling and not trusts_wheels:
            veered = 0 if self._step_by_slam(reading) else self.guesser.veer * guess.step.size(1)
            if not is_vouched_for(found, sweep, len(scan), self.landmarks.steady, veered):
                self.is_torn = True  # or a later scan would fit by chance
                return None
        self._move(found, guess, reading)
        rate = guess.rate if guess.is_odometry else self.guesser.rate
        motion = Planar(lidar.motion(rate).shift, lidar.motion(guess.rate).turn + found.skew)
        if self._is_key(reading) or found.fit < GOOD:
            self._keys[reading.lidar] = self.pose, reading.time
            self._unmerged = scan, Planar(0j, found.skew * phases), sweep, motion

        lidar.body.add(whole, self.pose)
        lidar.usual_fit += (found.fit - lidar.usual_fit) / 5 if lidar.usual_fit else GOOD
        shows_timing = len(scan) >= FEWEST and lidar.try_timings(
            View(sweep, self.pose, self.guesser.rate), seconds
        )
        if shows_mirror := self.guesser.is_mirrored(self._flips):
            self._flips, self.lidars = self._flips + 1, {}  # it spoiled the trials of the timing
        return Fix(
            self.pose,
            motion,
            sweep,
            is_confirmed,
            lidar.is_untested(rate),
            shows_mirror,
            shows_timing,
        )

    def catch_up(self) -> None:
        """Add the last scan to the landmarks. It is put off so that its fix can go out first."""
        if self._unmerged:
            (scan, skew, sweep, motion), self._unmerged = self._unmerged, None
            seen = scan.moved(skew).moved(self.pose)
            self.landmarks.add(seen, sweep.placed(self.pose, motion), self.travelled)

    def _seconds(self, reading: Reading) -> float:
        return max(reading.time - self.last.time, 0.0) if self.last else 0.0

    def _odometry_at(self, reading: Reading) -> Planar | None:
        pose = reading.odometry if reading.frames.moves else None
        return pose and self.lidars[reading.lidar].halfway(pose, reading)

    def _driven(self, reading: Reading) -> Planar | None:
        """Return the odometry's step since the last fix."""
        now = self._odometry_at(reading)
        if self.last is None or now is None:
            return now and AT_REST
        is_same = reading.frames.has_odometry_of(self.last.frames)
        return self._odometry.to(now) if self._odometry and is_same and not self.is_torn else None

    def _step_by_slam(self, reading: Reading) -> Planar | None:
        """Return SLAM's step across a gap. It has had the scans that did not arrive here."""
        is_gap = reading.frames.is_slam and self._seconds(reading) > COASTING
        before = self.last.located if self.last and is_gap else None
        return before and reading.located and before.to(reading.located)

    def _is_key(self, reading: Reading) -> bool:
        pose, time = self._keys.get(reading.lidar, (self.pose, -math.inf))
        return bool(pose.to(self.pose).size(1) > KEY_METRES or reading.time - time > KEY_SECONDS)

    def _move(self, found: Match, guess: Guess, reading: Reading) -> None:
        step, seconds = self.pose.to(found.pose), self._seconds(reading)
        if found.fit >= (LOST + GOOD) / 2:
            self.guesser.learn(step, self._driven(reading), seconds)
        if found.pinned < PINNED and (guess.is_odometry or found.pinned < HELD):
            coasted = (abs(guess.rate.shift) + CREEP) * min(seconds, COASTING)
            metres = SLIP * abs(step.shift) if guess.is_odometry else coasted
            self.slack = self.slack + metres * np.outer(*[found.directions[:, 0]] * 2)
        self._odometry = self._odometry_at(reading) or (self._odometry and self._odometry @ step)
        self.pose, self.last, self.is_torn = found.pose, reading, False
        self.travelled += abs(step.shift)

    def _best(
        self, sweep: Sweep, guesses: list[Guess], lidar: SweepTimer, seconds: float
    ) -> Attempt | None:
        """Match from the likeliest guess. Only if that fits badly, try the others, then search."""
        known, guess = self.landmarks.steady, guesses[0]

        def attempt(guess: Guess, doubt: Doubt, start: Planar | None = None) -> Attempt:
            scan, phases = surfaces_of(sweep, lidar.motion(guess.rate))
            start = start or self.pose @ guess.step
            # A further lidar may share no view with the others, so TF alone places its first scan.
            if min(len(known), len(scan)) < FEWEST or not lidar.usual_fit:
                return Attempt(Match(start, 0.0, 0.0, np.zeros(2), np.eye(2)), scan, phases, guess)
            thin = slice(None, None, len(scan) // ENOUGH + 1)
            skew = doubt.radians * abs(lidar.sweep_time) / max(seconds, USUAL_PERIOD)
            skew += abs(guess.rate.turn) * lidar.time_doubt + EXACT
            found = match(scan[thin], known, start, doubt._replace(skew=skew), phases[thin])
            return Attempt(found, scan, phases, guess)

        def merit(other: Attempt) -> float:
            metres = min(float(first.found.pose.to(other.found.pose).size(1)), 2)
            return other.found.fit - BETTER * (1 + metres) * (other is not first)

        def is_allowed(found: Match) -> bool:
            is_gap = guess.is_odometry and seconds > COASTING
            return not is_gap or is_possible(found, self.pose, guess.step)

        enough, first = RETRY * lidar.usual_fit, attempt(guess, guess.doubt)
        # Along a bare corridor coasting would confirm itself, so wheels that turn are believed.
        for driven in (each for each in guesses[1:] if each.is_odometry and each.step.shift):
            if first.found.pinned < PINNED:
                step = guess.step._replace(shift=driven.step.shift)
                other = attempt(driven._replace(step=step), guess.doubt)
                first = other if other.found.fit > first.found.fit - BETTER / 2 else first
        if first.found.fit >= enough or len(known) < FEWEST:
            return first
        # A hand may stop or reverse a turn at once, which also skews the sweep the other way.
        coasting = next(each for each in guesses if not each.is_odometry)
        guesses = [*guesses, coasting.turning(-1), coasting.turning(0)]
        others, blind = [attempt(each, WIDE) for each in guesses], seconds * (not guess.is_odometry)
        last, doubt = others[-1], guess.doubt
        others = [other for other in others if is_allowed(other.found)]
        if all(other.found.fit < enough for other in others):
            reach = min(1 + abs(guess.step.shift) + 3 * doubt.metres + blind, FURTHEST)
            fits = search(
                last.scan, known, self.pose @ last.guess.step, reach, 1 + 5 * doubt.radians + blind
            )
            others += [
                attempt(last.guess, Doubt(CLOSE, CLOSE), fit.pose)
                for fit in list(filter(is_allowed, fits))[:1]
                if fit.fit >= enough
            ]
        best = max([first, *others], key=merit)
        # After a blind spell it could be anywhere, so it must fit as well as scans usually do.
        is_placed = best.found.fit >= max(LOST, enough * (blind > COASTING))
        return best if is_placed else first if guess.is_odometry else None
