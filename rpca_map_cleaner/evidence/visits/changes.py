"""What one visit shows to have been put down or taken away.

Across visits the building is L, and what has moved is S. A large change is believed at once. A
small one may be a passer-by, or a leg that SLAM has missed, so it goes through the same split
across time as the looks of a recording.
"""

from collections.abc import Sequence

import numpy as np

from ...arrays import Mask, Points
from ...cleaning.evidence import NEAR, Scale
from ...cleaning.masks import DIAGONAL, Groups, grow, shrink, wide_parts
from ...cleaning.patterns import nearest_posts, regular_posts
from ...cleaning.settings import Settings
from ...tracking.reference import Reference
from ..scans.history import TILE
from ..scans.split import LOOKS, split
from .visit import Layers

VISIT_LOOKS = 12  # that a visit counts for: two outvote what went before, and one does not
SOLID = 0.25  # metres across a place that no ray has crossed; a person's leg hides less
SWAY = 2  # times `max_speck`: the marks of a person who stands, with nothing solid among them
CORE = 0.25  # the share of a change that must be clear of the other side's obstacles


def changes(
    old: Reference, seen: Layers, visits: Sequence[Reference], settings: Settings
) -> tuple[Mask, Mask]:
    """Return the obstacles that have appeared in `old`, and those that are gone.

    `visits` are all so far, and end with the one that is `seen`.
    """
    scale = old.scale

    def lasting(cells: Mask, proof: Mask, others: Mask, solid: Mask, *, is_there: bool) -> Mask:
        # What lies near an obstacle of the other side is that obstacle, mapped a little off.
        apart = cells & ~grow(others, scale.wobble)
        core = apart & proof & ~grow(others, max(scale.span(NEAR), scale.wobble))
        groups = Groups.of(apart)
        is_apart = groups.tally(core) > CORE * groups.tally(apart & proof)
        cells = cells & grow(groups.paint(is_apart), scale.wobble + 1)
        rims = cells & solid
        pieces = Groups.of(cells | grow(rims, scale.span(NEAR / 2)))  # a far face is dotted
        is_change = pieces.touching(core)
        specks = (pieces.extents(cells)[0] + 0.5) / np.where(pieces.touching(rims), 1, SWAY)
        is_small = is_change & (specks < scale.span(settings.max_speck))
        # A recording can prove that a post is gone, but not that a person who stood is one.
        is_small &= is_there | ~pieces.touching(core & seen.sure)
        is_small &= ~pieces.touching(_regular(cells & pieces.paint(is_small), scale, seen))
        centres = pieces.centres(cells)[is_small]
        is_change[is_small] = _stays(centres, old, visits, was_there=not is_there) == is_there
        return cells & pieces.paint(is_change)

    # Rays cross the place where someone stood, but never the inside of a box.
    solid = grow(wide_parts(old.floor & ~seen.crossed, scale.cells(SOLID)))
    faces = seen.hit & grow(seen.floor, DIAGONAL * scale.grain)  # not echoes behind a wall
    appeared = lasting(seen.obstacle & old.floor, faces, old.obstacle, solid, is_there=True)
    through = shrink(seen.floor, 1) & seen.crossed
    gone = lasting(old.obstacle & seen.floor, through, seen.obstacle, old.obstacle, is_there=False)
    return appeared, gone


def _regular(marks: Mask, scale: Scale, seen: Layers) -> Mask:
    """Return the lone posts among `marks` that stand in a pattern, as the legs of a table do."""
    huddles = Groups.of(grow(marks, scale.span(NEAR / 2)))
    is_post = huddles.touching(marks) & (huddles.extents(marks)[0] <= scale.span(NEAR))
    if is_post.any():
        posts = huddles.centres(marks)[is_post]
        is_post[is_post] = regular_posts(posts, nearest_posts(posts), scale, seen.floor)
    return huddles.paint(is_post)


def _stays(cells: Points, old: Reference, visits: Sequence[Reference], *, was_there: bool) -> Mask:
    """Tell in which `cells` something stays. Those that change together in a tile do so sooner."""
    places = old.grid.places(cells)
    history = np.full(len(cells), was_there * (2**LOOKS - 1), np.uint32)
    for visit in visits:
        hit = visit.holds(visit.near_walls, places)
        seen = hit | visit.holds(visit.floor, places)
        history[seen] = history[seen] << VISIT_LOOKS | hit[seen] * np.uint32(2**VISIT_LOOKS - 1)
    tiles, stays = cells.real // TILE + 1j * (cells.imag // TILE), np.zeros(len(cells), bool)
    for tile in np.unique(tiles):
        rows = history[tiles == tile]
        stays[tiles == tile] = split(rows, np.full(len(rows), LOOKS, np.uint8)).stays
    return stays
