"""Sort the marks. S holds the noise, but also small real things, so much of it stays."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Integers, Mask, Points
from .barriers import find_barriers
from .evidence import NEAR, Evidence
from .marks import LONG, STANCE, Marks
from .masks import DIAGONAL, count_around, enlarged, grow, wide_parts
from .patterns import BLOCK, nearest_posts, offsets_to, regular_posts
from .settings import Settings
from .structure import HELD, Structure

EDGE_SHARE = 0.35  # with more unknown around it, rays have not passed a mark on every side
CLOUD, THICKET = 10.0, 18.0  # marks a m2: more than a line has, and too many to drive among
FLOOR_A_LEG = 7.0  # m2; lone cells that are more common than this cannot all be legs


@dataclass(frozen=True)
class Sorted:
    """What the marks are, as masks of cells."""

    clouds: Mask  # where short marks lie thick, as returns through frosted glass do
    thickets: Mask  # the thickest of that
    painted: Mask  # thicker than any face that a lidar draws, so the work of an editor
    walls: Mask  # long, or held by L, and no part of a cloud
    loose: Mask  # all the others
    regular: Mask  # posts that L holds
    specks: Mask  # short, not solid, and not held by L
    noise: Mask  # the specks on the floor that a stray return or a passer-by explains
    barriers: Mask  # short marks that bar the robot's way, and so stay even if they are noise

    def standing(self, evidence: Evidence) -> Mask:
        """Return the obstacles of `evidence` between which a wall may be drawn."""
        return evidence.obstacle & ~self.loose


def sort_marks(evidence: Evidence, structure: Structure, settings: Settings) -> Sorted:
    """Decide what each connected obstacle is."""
    marks = Marks.of(evidence.obstacle)
    short = marks.sizes <= max(1, evidence.span(max(STANCE, settings.max_speck)))
    posts = marks.centres[short]
    near = nearest_posts(posts)
    regular = np.zeros_like(short)
    regular[short] = regular_posts(posts, near, evidence, evidence.floor)
    in_wall = marks.any(structure.at(marks.points) > HELD) | marks.touching(evidence.glass)
    solid = wide_parts(evidence.obstacle, max(2, round(evidence.grain))) | evidence.sure
    specks = short & ~(regular | in_wall | marks.touching(solid))

    clouds, thickets = _scatter(marks, short, regular, in_wall, evidence)
    in_cloud = marks.touching(clouds) & (marks.sizes < evidence.span(LONG))
    noise = specks & (marks.sizes <= evidence.span(settings.max_speck))
    noise &= _passed_by_rays(marks, evidence)
    noise[short] &= _fleeting(marks.sizes[short], posts, near, noise[short], evidence)
    barriers = find_barriers(marks, short & ~in_cloud, ~short, evidence, settings)
    is_wall = (~short | in_wall) & ~in_cloud
    return Sorted(
        clouds=clouds,
        thickets=thickets,
        painted=wide_parts(evidence.obstacle, evidence.cells(NEAR) + 2),
        walls=marks.paint(is_wall),
        loose=marks.paint(~is_wall),
        regular=marks.paint(regular),
        specks=marks.paint(specks),
        noise=marks.paint(noise),
        barriers=marks.paint(barriers),
    )


def _passed_by_rays(marks: Marks, evidence: Evidence) -> Mask:
    """Tell which marks lie amid seen floor. What casts a shadow stood there in every scan."""
    reach, unknown = round(2 * evidence.grain), evidence.unknown
    unexplored = count_around(unknown, reach).take(marks.indices)
    has_shadow = marks.touching(grow(unknown, 1)) & (marks.sizes > evidence.grain)
    at_edge = marks.any(unexplored > EDGE_SHARE * (2 * reach + 1) ** 2)
    return np.asarray(~(at_edge | has_shadow))


def _fleeting(
    sizes: Integers, posts: Points, near: Integers, asked: Mask, evidence: Evidence
) -> Mask:
    """Tell which `posts` may be stray returns, or one of a person's two legs."""
    apart, grain = abs(offsets_to(posts, near[:, :BLOCK])), evidence.grain
    # Two marks with only a cell between them are one leg.
    is_other = (apart > (1 + DIAGONAL) * grain) & (apart <= evidence.span(STANCE) + grain)
    company, stray = is_other.sum(axis=1), sizes <= 2 * grain
    if evidence.is_coarse:  # one cell can hold a whole leg, so only their number shows noise
        legs = np.count_nonzero(evidence.floor) * evidence.resolution**2 / FLOOR_A_LEG
        too_many = np.count_nonzero(asked & (company == 0) & (sizes == 1)) > max(legs, 2 * BLOCK)
        stray &= (company > 0) | (sizes == 1) & too_many
    return np.asarray(stray | (company == 1))


def _scatter(
    marks: Marks, short: Mask, regular: Mask, in_wall: Mask, evidence: Evidence
) -> tuple[Mask, Mask]:
    """Return where short marks lie thick, and where those that L does not hold lie thickest."""
    if not evidence.is_coarse:
        returns = marks.centres[short & ~regular]
        posts = marks.centres[short & ~regular & ~in_wall]
        return _crowded(returns, CLOUD, evidence), _crowded(posts, THICKET, evidence)
    # Large cells run returns together: each cell of a small mark counts, and takes more room.
    small = (marks.sizes < evidence.span(LONG)) & ~regular
    returns, posts = (marks.points[chosen[marks.owners]] for chosen in (small, small & ~in_wall))
    return _crowded(returns, CLOUD, evidence), _crowded(posts, THICKET / 2, evidence)


def _crowded(posts: Points, density: float, evidence: Evidence) -> Mask:
    """Return the surroundings of the places with over `density` posts a m2."""
    # Small cells break one mark into several, so posts are counted in blocks.
    side, (height, width) = evidence.block, evidence.floor.shape
    blocks = np.zeros((-(-height // side), -(-width // side)), bool)
    blocks[posts.imag.astype(int) // side, posts.real.astype(int) // side] = True
    reach = max(1, evidence.cells(LONG / 2) // side)
    limit = density * ((2 * reach + 1) * side * evidence.resolution) ** 2
    crowded = grow(count_around(blocks, reach) > int(limit), reach)
    return enlarged(crowded, side)[:height, :width]
