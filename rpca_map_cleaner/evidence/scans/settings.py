"""The settings of scan cleaning."""

from dataclasses import dataclass, replace

from ...declaration import SettingGroup, setting

FINEST = 0.01  # metres


@dataclass(frozen=True)
class ScanSettings(SettingGroup):
    """How scans become a map. The defaults suit indoor robots among people."""

    cell_size: float = setting(
        0.05, "Side of a cell of the map built from scans", unit="m", limits=(FINEST, 0.5)
    )
    max_range: float = setting(
        20.0, "Returns from further away are not mapped", unit="m", limits=(1.0, 100.0)
    )
    settle_time: float = setting(
        20.0,
        "A lasting change is in the map after being in view for this long",
        unit="s",
        limits=(2.0, 600.0),
    )
    grid_frame: str = setting(
        "", "Frame of the map built from scans; if empty, 'map', or else anchored in the odometry's"
    )
    odom_frame: str = setting("odom", "Frame of the odometry, which is a first guess for tracking")
    transform_wait: float = setting(
        0.2,
        "How long a scan waits for odometry before it is placed without",
        unit="s",
        limits=(0.0, 5.0),
    )

    def as_fine_as(self, resolution: float) -> "ScanSettings":
        """Return these settings for scans that go into a map with cells of that side."""
        return replace(self, cell_size=min(self.cell_size, max(resolution, FINEST)))


SCAN_DEFAULTS = ScanSettings()
