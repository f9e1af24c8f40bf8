"""Lines of posts that bar the way. They stay, however crooked or uneven they are."""

import numpy as np

from ..arrays import Floats, Integers, Mask
from .evidence import Evidence
from .marks import LONG, STANCE, Marks
from .masks import Groups, grow, one_cell_each, sample
from .patterns import BLOCK
from .settings import CRACK, Settings

FENCE = 6.0  # metres; speckle rarely forms so long a chain of posts a stance apart


def find_barriers(
    marks: Marks, posts: Mask, walls: Mask, evidence: Evidence, settings: Settings
) -> Mask:
    """Tell which `posts` form a fence, or a line that the robot cannot pass."""
    reach = evidence.span(STANCE / 2)
    blocked = grow(marks.paint(posts), reach)
    chains = Groups.of(blocked)
    found = (_lengths(chains, blocked, reach) >= evidence.span(FENCE))[_group_of(marks, chains)]
    # What stops a small robot stops a large one, though its walls may no longer look like two.
    for radius in {CRACK, settings.robot_radius}:
        found |= _impassable(marks, posts, walls, evidence.span(radius), evidence.span(LONG))
    return np.asarray(posts & found)


def _impassable(marks: Marks, posts: Mask, walls: Mask, radius: float, long: float) -> Mask:
    """Tell which marks are in a line that is `long`, or that runs from wall to wall."""
    blocked = grow(marks.paint(posts), radius)
    contacts = grow(blocked) & grow(marks.paint(walls), radius)
    lines = Groups.of(blocked | contacts)
    line_of = _group_of(marks, lines)
    ends = np.bincount(sample(lines.labels, one_cell_each(contacts)), minlength=lines.count)
    is_long = _lengths(lines, blocked, radius) >= long
    is_long &= np.bincount(line_of[posts], minlength=lines.count) >= BLOCK
    return np.asarray((is_long | (ends > 1))[line_of])


def _lengths(lines: Groups, blocked: Mask, radius: float) -> Floats:
    return np.asarray(lines.tally(blocked) / (2 * radius + 1))


def _group_of(marks: Marks, groups: Groups) -> Integers:
    found = np.zeros(len(marks.sizes), int)
    found[marks.owners] = groups.labels.take(marks.indices)
    return found
