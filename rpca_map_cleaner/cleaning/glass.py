"""Seal the windows that a recording shows, and drop what was seen only through them."""

from dataclasses import replace

from ..arrays import Mask
from .evidence import NEAR, Evidence
from .marks import LONG
from .masks import DIAGONAL, Groups, grow, spread
from .outline import SMALLEST
from .views import WING


def seal_windows(evidence: Evidence) -> Evidence:
    """Return `evidence` with its panes as obstacles, and as its only `glass`."""
    if not evidence.glass.any():
        return evidence
    panes = _panes(evidence)
    sealed = replace(evidence, obstacle=evidence.obstacle | panes, floor=evidence.floor & ~panes)
    outdoors = _outdoors(sealed, _indoors(sealed, panes))
    return replace(sealed, glass=panes, sure=sealed.sure & ~outdoors).without(outdoors)


def _panes(evidence: Evidence) -> Mask:
    """Return the glass that continues a wall, as dust does not."""
    glass = evidence.glass & ~evidence.driven
    return glass & Groups.of(grow(glass, evidence.cells(NEAR / 2))).joined_to(evidence.obstacle)


def _indoors(evidence: Evidence, panes: Mask) -> Mask:
    """Return the floor on the robot's side of the `panes`, and the rooms behind a glass front."""
    grain, floor = evidence.grain, evidence.floor
    clear = floor & ~grow(panes, DIAGONAL * grain) & ~grow(evidence.obstacle, grain)
    parts = Groups.of(clear | evidence.driven, 4)
    reached = parts.joined_to(evidence.driven)
    # A room behind a railing or a glass front is seen from many sides, unlike a window's view.
    front = spread(reached, floor, evidence.cells(LONG / 2))
    is_room = parts.tally(front) * evidence.resolution**2 > WING * LONG / 3
    return spread(reached | parts.paint(is_room), floor, round(3 * grain))


def _outdoors(evidence: Evidence, indoors: Mask) -> Mask:
    """Return the views through glass and the scatter behind it, with all that lies around them."""
    near, glass = evidence.span(NEAR), evidence.glass
    walls = grow(indoors, near)
    beyond = evidence.floor & ~indoors | glass & ~walls
    patches = grow(beyond, near / 2)
    parts = Groups.of(patches)
    is_large = parts.tally(patches) * evidence.resolution**2 > SMALLEST
    views = beyond & parts.paint(is_large & parts.touching(grow(glass, near)))
    nooks = evidence.obstacle & grow(indoors, 3 * near) & ~grow(views & glass, near)
    outliers = evidence.obstacle & ~evidence.sure & grow(views, evidence.span(WING))
    return views | (grow(views, evidence.span(LONG)) | outliers) & ~walls & ~nooks
