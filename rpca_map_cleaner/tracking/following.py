"""Track a finished recording through a saved map, so that its drift doubles no wall."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers, Mask
from ..errors import InputError
from .alignment import GUESSED, Candidate
from .bending import Placement, nearest_pose
from .graph import Step, optimised
from .localising import locate
from .loops import CHAIN, LOOP
from .matching import PINNED, Doubt
from .notes import Notes
from .planar import AT_REST, Planar
from .reference import Reference
from .search import ELSEWHERE
from .sweep import Sweep, Timed

VIEW = 0.5  # metres or radians between the sweeps that are matched
LOOSE = Doubt(4 * CHAIN.metres, 4 * CHAIN.radians)  # of a step of the route, against the map's word
TRIALS = 32  # views, of which the one that fits best is the start
FIRST_VIEWS = 10  # that say where the recording's frame lies; it drifts after them
TEAR = 30.0  # metres of wall, summed over the views, that must fit better for a tear to be believed
ASTRAY = 4.0  # metres of wall that disagree for each that agrees; moved furniture leaves fewer


class Followed(NamedTuple):
    """For each view: what takes it into the map's frame, and how well it fits there."""

    motions: Planar
    nets: Floats
    agreed: Floats


def follow(
    known: Reference, sweeps: Callable[[], Iterable[Timed]], places: list[Candidate], notes: Notes
) -> tuple[Planar, Iterator[Timed]]:
    """Return the pose of the recording's frame in `known`, and its `sweeps` in that frame.

    `places` are where its own map may lie, the likeliest first. A stretch that fits nowhere
    is left out.
    """
    views, times, lead = list[Sweep](), list[float](), ""
    for lidar, sweep, time in sweeps():
        if not views or (lidar == lead and views[-1].pose.to(sweep.pose).size(1) > VIEW):
            views, times, lead = [*views, sweep], [*times, time], lidar
    likeliest, *others = (_followed(views, at, known) for at in _starts(places, views[0].pose))
    # A like room next door may fit better than this one, which has changed. That is no tear.
    is_lost = likeliest.nets < 0
    ways = [likeliest, *(w for w in others if (w.nets - likeliest.nets)[is_lost].sum() > TEAR)]
    chosen, moments = _best_way(np.array([way.nets for way in ways])), np.array(times)
    fits = np.array([way.nets + (ASTRAY - 1) * way.agreed for way in ways])
    is_astray = _astray(fits[chosen, np.arange(len(views))], notes)

    def view_at(time: float) -> int:
        return int(moments[1:].searchsorted(time, "right"))

    def moved(sweep: Sweep, time: float) -> Sweep:
        way = ways[chosen[view_at(time)]]
        return sweep.placed(Planar(*(np.interp(time, moments, part) for part in way.motions)))

    firsts = views[:FIRST_VIEWS]
    there = [moved(view, time).returns for view, time in zip(firsts, times, strict=False)]
    frame = nearest_pose(np.concatenate([view.returns for view in firsts]), np.concatenate(there))
    kept = (each for each in sweeps() if not is_astray[view_at(each[2])])
    return frame, ((lidar, moved(sweep, time), time) for lidar, sweep, time in kept)


def _astray(fits: Floats, notes: Notes) -> Mask:
    """Tell which views lie past a tear that was not mended. They would draw the walls anew."""
    is_astray = np.asarray(_best_way(np.array([fits, np.zeros_like(fits)])) == 1)
    problem = f"{is_astray.mean():.0%} of its route does not fit the base"
    if is_astray.mean() > 0.5:  # the rest may fit by chance
        raise InputError(
            f"{problem}: it shows another place, or tracking has slipped. "
            "If it is the same place, check --pose, or record it again"
        )
    if is_astray.any():
        notes.warn(f"{problem}, and is left out; tracking may have slipped there")
    return is_astray


def _starts(places: list[Candidate], first: Planar) -> list[Placement]:
    """Return the likeliest place, and those a slip away from it at which much else fits."""
    starts = [places[0].placement]
    for place in places[1:]:
        steps = [(start.pose @ first).to(place.placement.pose @ first) for start in starts]
        is_slip = abs(steps[0].turn) < GUESSED.radians
        is_new = all(abs(step.shift) > ELSEWHERE for step in steps)
        if is_slip and is_new and place.fit.agreed > places[0].fit.agreed / 4:
            starts.append(place.placement)
    return starts


def _followed(views: list[Sweep], start: Placement, known: Reference) -> Followed:
    """Match view after view, both ways from the one that fits best at `start`."""
    route, count = Planar.stack([view.pose for view in views]), len(views)
    rough = Planar(start.apply(route.shift), route.turn + start.pose.turn)
    trials = {
        i: locate(views[i], rough.pick(i), known) for i in range(0, count, 1 + count // TRIALS)
    }
    first = max(trials, key=lambda i: (trials[i].found.pinned > PINNED, trials[i].net))

    poses, steps, (nets, agreed) = rough.appended(AT_REST), list[Step](), np.zeros((2, count))
    for index in [*range(first, count), *range(first - 1, -1, -1)]:
        last = index - np.sign(index - first)
        step = route.pick(last).to(route.pick(index))
        guess = poses.pick(last) @ step
        found, nets[index], fits, agreed[index] = locate(views[index], guess, known)
        poses.shift[index], poses.turn[index] = found.pose if fits else guess
        steps += [Step(last, index, step, LOOSE.information)] * int(index != first)
        steps += [Step(count, index, found.pose, found.softened(LOOP), True)] * bool(fits)
    solved = optimised(poses, steps, fixed=count) if steps else poses
    shifts, turns = solved.pick(slice(-1)) @ route.inverse()
    return Followed(Planar(shifts, np.unwrap(turns)), nets, agreed)


def _best_way(nets: Floats) -> Integers:
    """Choose a row for each column, for the largest sum less `TEAR` for each change of row."""
    sums = nets.T.copy()
    for column in range(1, len(sums)):
        sums[column] += np.maximum(sums[column - 1], sums[column - 1].max() - TEAR)
    chosen = sums.argmax(axis=1)
    for column in range(len(sums) - 2, -1, -1):
        if sums[column, chosen[column + 1]] >= sums[column].max() - TEAR:
            chosen[column] = chosen[column + 1]
    return np.asarray(chosen)
