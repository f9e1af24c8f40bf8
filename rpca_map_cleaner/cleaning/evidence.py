"""What is known of each cell: the one input of cleaning, whatever it was made from."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Cells, Mask
from ..grid import FREE, OCCUPIED, UNKNOWN, Grid, trinary_cells
from .masks import DIAGONAL

GRAIN = 0.05  # metres; a lidar's noise blurs any finer detail, however small the cells
NEAR = 0.2  # metres; cells this close belong together, like a wall and its floor
SLACK = 1e-3  # cells; keeps a length of whole cells on one side of a limit despite rounding


@dataclass(frozen=True)
class Scale:
    """Turns metres into cells."""

    resolution: float

    def cells(self, metres: float) -> int:
        """Return a length in whole cells, at least one."""
        return max(1, round(metres / self.resolution))

    def span(self, metres: float) -> float:
        """Return a length in cells, so that an exact fit counts as within it."""
        return metres / self.resolution + SLACK

    @property
    def grain(self) -> float:
        """The size in cells of the finest detail that can be trusted."""
        return max(1.0, GRAIN / self.resolution)

    @property
    def block(self) -> int:
        """The side in cells of the squares in which rough measures are taken."""
        return self.cells(2 * GRAIN)

    @property
    def wobble(self) -> float:
        """The cells by which two scans, or two runs of SLAM, may differ on where a wall is."""
        return max(self.span(NEAR / 2), DIAGONAL)

    @property
    def is_coarse(self) -> bool:
        """Whether one cell can hold a whole leg of a table."""
        return self.resolution > 2**0.5 * GRAIN


@dataclass(frozen=True)
class Evidence(Scale):
    """Masks as `[y, x]`. A cell that is neither obstacle nor floor is unknown."""

    obstacle: Mask
    floor: Mask
    sure: Mask  # proved by a recording, or a faint obstacle: no noise, and not to be walled up
    glass: Mask  # where lone rays ended, as they do on panes and in the scatter behind them
    driven: Mask  # where the lidar itself has been, which is inside

    @classmethod
    def of(cls, grid: Grid) -> "Evidence":
        """Read one map, which shows neither glass nor the robot's track."""
        cells = grid.trinary().cells
        # What is more likely taken than not is a faint obstacle, and no hole in the floor.
        faint = (cells == UNKNOWN) & (grid.cells > OCCUPIED // 2)
        nothing = np.zeros(cells.shape, bool)
        return cls(grid.resolution, cells == OCCUPIED, cells == FREE, faint, nothing, nothing)

    @property
    def unknown(self) -> Mask:
        """The cells that no ray reached."""
        return ~(self.obstacle | self.floor)

    @property
    def trinary(self) -> Cells:
        """The cells of a grid: 100, 0 and -1."""
        return trinary_cells(self.obstacle, self.floor)

    def with_floor(self, cells: Mask) -> "Evidence":
        """Return this evidence with `cells` made floor."""
        return replace(self, obstacle=self.obstacle & ~cells, floor=self.floor | cells)

    def with_obstacles(self, cells: Mask) -> "Evidence":
        """Return this evidence with `cells` made obstacles, but for those that are sure."""
        cells = cells & ~self.sure
        return replace(self, obstacle=self.obstacle | cells, floor=self.floor & ~cells)

    def without(self, cells: Mask) -> "Evidence":
        """Return this evidence with `cells` made unknown, but for those that are sure."""
        kept = ~cells | self.sure
        return replace(self, obstacle=self.obstacle & kept, floor=self.floor & kept)
