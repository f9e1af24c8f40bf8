"""The settings of single-map cleaning."""

from dataclasses import dataclass

from ..declaration import SettingGroup, setting


@dataclass(frozen=True)
class Settings(SettingGroup):
    """How one map is cleaned. The defaults suit indoor robots."""

    robot_radius: float = setting(
        0.10, "Ways that a robot of this radius could use stay open", unit="m", limits=(0.02, 2.0)
    )
    max_gap: float = setting(
        1.2, "Widest window or break that may be sealed", unit="m", limits=(0.0, 3.0)
    )
    tile_size: float = setting(
        2.4, "Side of the tiles within which walls count as straight", unit="m", limits=(1.0, 6.0)
    )
    max_speck: float = setting(
        0.3,
        "Longest mark on the floor that may be taken for noise; 0 keeps them all",
        unit="m",
        limits=(0.0, 1.0),
    )
    finish: bool = setting(
        False, "Mapping is over: keep the building, drop the views from it, and close its outline"
    )


DEFAULTS = Settings()
# The building is the same for every robot, whose own radius only decides which views it can enter.
CRACK = DEFAULTS.robot_radius  # metres; a gap that this radius cannot pass joins no two rooms
