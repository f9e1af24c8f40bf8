"""Confine what edits change to their own surroundings."""

import numpy as np

from ...arrays import Cells, Mask
from ...grid import FREE
from ..debris import SIGHT
from ..evidence import NEAR, Scale
from ..masks import Groups, grow
from ..mending import DOOR


def own_changes(plain: Cells, edited: Cells, touched: Mask, scale: Scale) -> Mask:
    """Return the changes that run on from the `touched` cells, and the debris in their sight.

    Some rules weigh a whole building, so an edit can tip them anywhere. Nobody asked for that.
    """
    changed = plain != edited
    parts = Groups.of(grow(changed, scale.span(NEAR)))
    is_near = parts.touching(grow(touched, scale.span(DOOR)))
    is_debris = ~parts.touching((plain == FREE) != (edited == FREE))
    in_sight = parts.touching(grow(touched | parts.paint(is_near), scale.span(SIGHT)))
    return np.asarray(touched | changed & parts.paint(is_near | is_debris & in_sight))
