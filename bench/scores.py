"""Judge a cleaned map against the simulated building that was surveyed.

Every figure is a percentage. `ghosts`, `gaps` and `leaks` are errors after over errors before, and
`left` is their mean. `walls`, `pillars`, `legs`, `posts` and `reach` are what the uncleaned map had
and the cleaned one still has. `girth` is over 100 if walls were thickened. `invented` is floor
where no beam went, as a share of the floor.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rpca_map_cleaner.arrays import Mask
from rpca_map_cleaner.cleaning.masks import Groups, grow, shrink
from rpca_map_cleaner.grid import FREE, OCCUPIED, UNKNOWN, Grid
from rpca_map_cleaner.sim.lidar import SimulatedScan
from rpca_map_cleaner.sim.survey import slam_map
from rpca_map_cleaner.sim.world import Surface, World, cells_holding

ERRORS = ["ghosts", "gaps", "leaks"]
HARMS = ["walls", "pillars", "legs", "posts", "reach", "girth", "invented"]
COLUMNS = ["left", *ERRORS, *HARMS]
SLACK = 0.075  # metres by which a mark may miss a surface; at least a diagonal neighbour
ROBOT_RADIUS = 0.15

Tally = Counter[tuple[str, str]]  # of (figure, "before" or "after"); tallies of surveys add up


class Judge:
    """The truth about one survey, in the cells of its uncleaned map."""

    def __init__(
        self, world: World, recording: Sequence[SimulatedScan], uncleaned: Grid, faultless: Grid
    ):
        self.uncleaned = uncleaned
        self._slack = max(SLACK / uncleaned.resolution, 1.5)
        truth = world.truth(uncleaned).cells
        self._floor, self._near_solid = truth == FREE, self._near(truth == OCCUPIED)
        self._behind_walls = ~grow(self._floor, self._slack + 1)
        self._faces = (truth == OCCUPIED) & grow(self._floor, 1)
        self._faces &= self._near(faultless.cells == OCCUPIED)
        self._seen_floor = self._floor & (faultless.cells == FREE)
        self._unseen = ~grow(slam_map(recording, uncleaned, min_passes=0).cells != UNKNOWN)
        self._pillars, self._legs, self._posts = (
            Groups.of(world.mark(world.surfaces == kind, uncleaned))
            for kind in (Surface.PILLAR, Surface.LEG, Surface.POST)
        )
        self._before = self.findings(uncleaned)

    def tally(self, cleaned: Grid) -> Tally:
        """Count each figure's cells or objects, before and after cleaning."""
        after, tally = self.findings(cleaned), Tally()
        for figure in ("walls", "pillars", "legs", "posts", "reach"):
            after[figure] &= self._before[figure]
        for figure, found in after.items():
            tally[figure, "before"] = int(self._before[figure].sum())
            tally[figure, "after"] = int(found.sum())
        tally["invented", "before"] = int(self._seen_floor.sum())
        return tally

    def findings(self, grid: Grid) -> dict[str, Mask]:
        """Return the cells, or the objects, that each figure counts in `grid`."""
        occupied, free = (self._cells(grid, value) for value in (OCCUPIED, FREE))
        shown = self._near(occupied)
        astray = occupied & ~self._near_solid
        unexplored = self._seen_floor & ~free & ~occupied
        was_shown = self._near(self.uncleaned.cells == OCCUPIED)
        return {
            "ghosts": astray & self._floor,
            "gaps": self._faces & ~shown,
            "leaks": (free & self._behind_walls) | (astray & ~self._floor) | unexplored,
            "walls": self._faces & shown,
            "pillars": self._pillars.touching(grow(occupied))[1:],
            "legs": self._legs.touching(grow(occupied))[1:],
            "posts": self._posts.touching(grow(occupied))[1:],
            "reach": self._reach(free),
            "girth": occupied & self._floor & self._near_solid & was_shown,
            "invented": free & self._unseen,
        }

    def _near(self, mask: Mask) -> Mask:
        return grow(mask, self._slack)

    def _cells(self, grid: Grid, value: int) -> Mask:
        centres = grid.to_world(np.argwhere(grid.cells == value)[:, ::-1] + 0.5)
        return cells_holding(centres, self.uncleaned)

    def _reach(self, free: Mask) -> Mask:
        """Return the true floor that a robot can sweep from the largest place where it fits."""
        radius = ROBOT_RADIUS / self.uncleaned.resolution
        places = Groups.of(shrink(free, radius))
        sizes = places.tally(self._floor) * (np.arange(places.count) > 0)
        swept = grow(places.paint(sizes == sizes.max()), radius + self._slack)
        return np.asarray(swept & self._floor)


def percentages(tally: Tally) -> list[float]:
    """Return the figures in the order of `COLUMNS`."""
    figures = [
        100 * tally[figure, "after"] / max(tally[figure, "before"], 1) for figure in ERRORS + HARMS
    ]
    return [float(np.mean(figures[: len(ERRORS)])), *figures]
