"""An input as the commands have read it."""

from typing import TYPE_CHECKING, NamedTuple

from ..evidence.source import Source

if TYPE_CHECKING:
    from ..tracking.placing import Track
    from ..tracking.planar import Planar


class Loaded(NamedTuple):
    """`kind` says what the input was read as."""

    kind: str
    source: Source
    is_scale_stated: bool = True
    track: "Track | None" = None
    moved: "Planar | None" = None  # takes the input's frame into the source's, if they differ
