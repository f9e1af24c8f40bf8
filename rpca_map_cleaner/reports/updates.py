"""Say and show what later visits changed in a map."""

from typing import NamedTuple

import numpy as np

from ..arrays import Mask, Pixels, Points
from ..cleaning.evidence import NEAR, Scale
from ..cleaning.masks import Groups, grow, mask_of
from ..evidence.visits.upkeep import Upkeep
from ..formats.shades import to_shades
from ..grid import FREE, OCCUPIED, UNKNOWN, Grid
from .changes import CHANGES, window_around
from .panels import MAGENTA, Colour, label, legend, paint, panel_of, titled

LABELLED = 12  # the longest changes of a kind, whose places are written into the picture
NEW_FLOOR = (200, 240, 200)


class Kind(NamedTuple):
    """One kind of change."""

    label: str
    colour: Colour
    advice: str = ""


KINDS = {
    "appeared": Kind("appeared", CHANGES["obstacles_added"].colour),
    "went": Kind("went", CHANGES["obstacles_removed"].colour),
    "contested": Kind(
        "contested",
        MAGENTA,
        " (seen through, but kept: it may be glass or guard a drop; an edit clears it)",
    ),
    "kept_open": Kind("kept open", (0, 150, 255), " (seen shut, like a door)"),
    "unfit": Kind("unfit", (0, 130, 0), " (a map is torn there, so that part was not updated)"),
}


def list_changes(upkeep: Upkeep, updated: Grid, result: Grid) -> dict[str, list[dict[str, float]]]:
    """Return the centre and length in metres of each change of each kind, longest first.

    What edits or finishing undid between `updated` and the `result` does not count.
    """
    return {
        name: _things(cells, updated) for name, cells in _changed(upkeep, updated, result).items()
    }


def new_floor_area(upkeep: Upkeep, updated: Grid) -> float:
    """Return the square metres of floor that the base had as unknown."""
    return int(_new_floor(upkeep, updated).sum()) * updated.resolution**2


def draw_update(upkeep: Upkeep, updated: Grid, result: Grid) -> Pixels:
    """Return a BGR picture of the base, the `result`, and the changes with their places."""
    grids = upkeep.base, result, updated
    window = window_around(np.logical_or.reduce([grid.cells != UNKNOWN for grid in grids]))
    before, after, changes = (panel_of(to_shades(grid.cells[window])) for grid in grids)
    paint(changes, _new_floor(upkeep, updated)[window], NEW_FLOOR)
    changed, keys = _changed(upkeep, updated, result), {}
    for name, cells in changed.items():
        paint(changes, cells[window], KINDS[name].colour)
    corner, height = complex(window[1].start, window[0].start), len(updated.cells[window])
    for name, cells in changed.items():
        things = _things(cells, updated)
        keys[f"{KINDS[name].label}: {len(things)}"] = KINDS[name].colour
        for thing in things[:LABELLED]:
            cell = updated.cells_at(np.array(complex(thing["x"], thing["y"]))) - corner
            top = cell + 0.5j * thing["length"] / updated.resolution
            at = (top.conjugate() + 1j * height) * len(changes) / height
            label(changes, "({x:.1f}, {y:.1f})".format(**thing), complex(at), KINDS[name].colour)
    panels = titled(before, "Base"), titled(after, "Result"), titled(changes, "Changes, in metres")
    picture = np.hstack(panels)
    return np.vstack([picture, legend(keys | {"new floor": NEW_FLOOR}, picture.shape[1])])


def _new_floor(upkeep: Upkeep, updated: Grid) -> Mask:
    return np.asarray((upkeep.base.cells == UNKNOWN) & (updated.cells == FREE))


def _changed(upkeep: Upkeep, updated: Grid, result: Grid) -> dict[str, Mask]:
    before = upkeep.base.cells
    after = np.where(updated.cells == result.cells, result.cells, UNKNOWN)
    floor, obstacle = after == FREE, after == OCCUPIED

    def drawn(places: Points) -> Mask:
        return mask_of(updated.cells_at(places), floor.shape)

    return {
        "appeared": obstacle & (before == FREE),
        "went": floor & (before == OCCUPIED),
        "contested": obstacle & drawn(upkeep.contested),
        "kept_open": floor & drawn(upkeep.kept_open),
        "unfit": obstacle & drawn(upkeep.unfit),
    }


def _things(cells: Mask, grid: Grid) -> list[dict[str, float]]:
    groups = Groups.of(grow(cells, Scale(grid.resolution).span(NEAR)))
    places, lengths = grid.places(groups.centres(cells)), groups.extents(cells)[0] * grid.resolution
    rows = np.column_stack([places.real, places.imag, lengths])[1:].round(2).tolist()
    return [{"x": x, "y": y, "length": n} for x, y, n in sorted(rows, key=lambda row: -row[2])]
