"""The settings that only the nodes have."""

import re
from dataclasses import dataclass

from ..cleaning.settings import Settings
from ..declaration import SettingGroup, setting
from ..errors import InputError
from ..evidence.pictures.settings import ImageSettings
from ..evidence.scans.settings import ScanSettings
from ..gazebo.settings import ExportSettings


@dataclass(frozen=True)
class NodeSettings(SettingGroup):
    """What the node listens to, and where its results go."""

    input: str = setting(
        "map",
        "What to clean: the topic map, scan or scan_image",
        choices=("map", "scan", "image"),
    )
    scan_topics: str = setting(
        "scan", "Topics of the lidars that make one map, separated by spaces; the first leads"
    )
    publish_period: float = setting(
        1.0,
        "Shortest time between two maps made from scans or images",
        unit="s",
        limits=(0.1, 3600.0),
    )
    base_map: str = setting("", "With input scan: a saved map to keep current, at AMCL's poses")
    edits: str = setting("", "File of corrections to every map; it is read again when it changes")
    output_dir: str = setting("~/rpca_maps", "The only folder that ~/save and ~/export write to")
    export_finish: bool = setting(True, "~/export finishes the map, even if finish is false")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.base_map and self.input != "scan":
            raise InputError(f"base_map needs the parameter input to be scan, not {self.input}")
        names = self.scan_topics.split()
        if not names or not all(
            re.fullmatch(r"(~/|/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII) for name in names
        ):
            raise InputError(
                f"scan_topics must be topic names separated by spaces, not {self.scan_topics!r}"
            )

    @property
    def source(self) -> tuple[str, str, str]:
        """What the node subscribes to, and starts from."""
        return self.input, self.scan_topics * (self.input == "scan"), self.base_map


@dataclass(frozen=True)
class SimSettings(SettingGroup):
    """The simulated lidar. These are read once, at start."""

    world: str = setting("", "Map file to drive through; if empty, a built-in office")
    seed: int = setting(0, "Seed of the people and the faults", limits=(0, 10**9))
    people: int = setting(6, "How many people walk about", limits=(0, 100))
    speed: float = setting(0.6, "Speed of the robot; 0 stands still", unit="m/s", limits=(0, 3))
    drift: float = setting(
        1.0, "How much the odometry drifts: 0 is perfect, 1 typical", limits=(0, 10)
    )
    beams: int = setting(360, "Beams in a sweep", limits=(8, 10_000))
    rate: float = setting(10.0, "Sweeps a second", unit="Hz", limits=(1, 100))
    time_factor: float = setting(1.0, "Simulated seconds in a real one", limits=(0.1, 100))
    publish_image: bool = setting(False, "Also publish each scan as a picture, on scan_image")
    publish_map: bool = setting(False, "Also publish the uncleaned map that SLAM makes, on map")


@dataclass(frozen=True)
class WorldMapSettings(SettingGroup):
    """The map of a Gazebo world. This is read once, at start."""

    map: str = setting("map.yaml", "The map.yaml of an exported world")


CLEANER_GROUPS = (NodeSettings, Settings, ScanSettings, ImageSettings, ExportSettings)
