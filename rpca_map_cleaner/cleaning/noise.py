"""Sort the marks. S holds the noise, but also small real things, so much of it stays."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers, Mask, Points
from .evidence import Evidence
from .marks import Marks
from .masks import Groups, count_around, grow, wide_parts
from .patterns import BLOCK, nearest_posts, offsets_to, regular_posts
from .settings import DEFAULTS, Settings
from .structure import HELD, Structure

# A mark's length is its cell count times the resolution, as a lidar draws only outlines.
STANCE = DEFAULTS.max_speck  # metres: the most that a person's leg leaves, and from leg to leg
LONG = 1.0  # metres; a mark or a line of marks this long is no chance cluster
EDGE_SHARE = 0.35  # with more unknown around it, rays have not passed a mark on every side
CLOUD, THICKET = 10.0, 18.0  # short marks a m2: more than a line has, and too many to drive among
FLOOR_A_LEG = 7.0  # m2; lone cells that are more common than this cannot all be legs


@dataclass(frozen=True)
class Sorted:
    """What the marks are, as masks of cells."""

    clouds: Mask  # where short marks lie thick, as returns through frosted glass do
    thickets: Mask  # the thickest of that
    walls: Mask  # long, or held by L, and no part of a cloud
    loose: Mask  # all the others
    regular: Mask  # posts that L holds
    specks: Mask  # short, not solid, and not held by L
    noise: Mask  # the specks on the floor that a stray return or a passer-by explains
    barriers: Mask  # those of them that stay, as they bar the robot's way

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
    closest = max(1, evidence.span(STANCE) - 0.5)
    regular[short] = regular_posts(posts, near, evidence.grain, closest)
    in_wall = marks.any(structure.at(marks.points) > HELD) | marks.touching(evidence.glass)
    solid = wide_parts(evidence.obstacle, max(2, round(evidence.grain))) | evidence.sure
    specks = short & ~(regular | in_wall | marks.touching(solid))

    clouds, thickets = _clouds(marks.centres[short & ~regular], evidence)
    in_cloud = marks.touching(clouds) & (marks.sizes < evidence.span(LONG))
    company = np.zeros(len(short), int)
    apart = abs(offsets_to(posts, near[:, :3]))[:, 1:]
    company[short] = (apart <= evidence.span(STANCE) + evidence.grain).sum(axis=1)
    noise = (
        specks
        & _passed_by_rays(marks, evidence)
        & (marks.sizes <= evidence.span(settings.max_speck))
    )
    noise &= _fleeting(marks.sizes, company, noise, evidence)
    barriers = _barriers(marks, short & ~in_cloud, ~short, evidence, settings.robot_radius)
    is_wall = (~short | in_wall) & ~in_cloud
    kinds = is_wall, ~is_wall, regular, specks, noise, noise & barriers
    return Sorted(clouds, thickets, *map(marks.paint, kinds))


def _passed_by_rays(marks: Marks, evidence: Evidence) -> Mask:
    reach = round(2 * evidence.grain)
    unknown = count_around(evidence.unknown, reach)[marks.cells]
    return ~marks.any(unknown > EDGE_SHARE * (2 * reach + 1) ** 2)


def _fleeting(sizes: Integers, company: Integers, asked: Mask, evidence: Evidence) -> Mask:
    """Tell which marks may be a stray return, one of a person's two legs, or a walker's trail."""
    alone = (company == 0) & (sizes <= evidence.grain)
    if evidence.is_coarse:  # one cell can hold a whole leg, so only their number shows noise
        legs = np.count_nonzero(evidence.floor) * evidence.resolution**2 / FLOOR_A_LEG
        alone &= np.count_nonzero(alone & asked) > max(legs, 2 * BLOCK)
    return np.asarray(alone | (company == 1) | (company > 1) & (sizes <= 2 * evidence.grain))


def _barriers(marks: Marks, posts: Mask, walls: Mask, evidence: Evidence, radius: float) -> Mask:
    """Tell which `posts` form a line that the robot cannot pass: long, or from wall to wall."""
    reach = evidence.span(radius)
    blocked = grow(marks.paint(posts), reach)
    contacts = blocked & grow(marks.paint(walls), reach + 1)
    lines, line_of = Groups.of(blocked), np.zeros(len(posts), int)
    line_of[marks.owners] = lines.labels[marks.cells]
    ends = np.bincount(Groups.of(contacts).within(lines, contacts), minlength=lines.count)
    is_long = lines.tally(blocked) >= (2 * reach + 1) * evidence.span(LONG)
    is_long &= np.bincount(line_of[posts], minlength=lines.count) >= BLOCK
    return np.asarray(posts & (is_long | (ends > 1))[line_of])


def _clouds(posts: Points, evidence: Evidence) -> tuple[Mask, Mask]:
    """Count the posts in blocks, since small cells break one mark into several."""
    step, (height, width) = (
        round(2 * evidence.grain) if not evidence.is_coarse else 1,
        evidence.floor.shape,
    )
    blocks = np.zeros((-(-height // step), -(-width // step)), bool)
    blocks[posts.imag.astype(int) // step, posts.real.astype(int) // step] = True
    reach = max(1, evidence.cells(LONG / 2) // step)
    density: Floats = (
        count_around(blocks, reach) / np.float32((2 * reach + 1) * step * evidence.resolution) ** 2
    )
    if evidence.is_coarse:  # and large cells run several into one
        density *= 2

    def enlarged(mask: Mask) -> Mask:
        return grow(mask, reach).repeat(step, axis=0).repeat(step, axis=1)[:height, :width]

    return enlarged(density > CLOUD), enlarged(density > THICKET)
