"""The settings of an export."""

from dataclasses import dataclass

from ..declaration import SettingGroup, setting
from ..errors import InputError
from ..grid import Pose, read_numbers


@dataclass(frozen=True)
class ExportSettings(SettingGroup):
    """What kind of Gazebo world is written."""

    format: str = setting("mesh", "How the walls are built", choices=("mesh", "heightmap"))
    gazebo: str = setting("harmonic", "Which Gazebo opens it", choices=("harmonic", "classic"))
    wall_height: float = setting(1.0, "Height of the walls", unit="m", limits=(0.01, 100.0))
    simplify: float = setting(
        0.0,
        "How far the mesh may leave the cells to straighten walls; 0 is exact",
        unit="m",
        limits=(0.0, 1.0),
    )
    unknown_solid: bool = setting(False, "Build walls on unknown cells too")
    robot: bool = setting(False, "Add a small differential-drive robot with a lidar")
    start: str = setting(
        "", "Add the robot at X Y YAW in the map's frame, and not where there is most room"
    )
    model: bool = setting(False, "Write a model folder for your own world, instead of a world")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.simplify and self.format != "mesh":
            raise InputError("simplify applies to a mesh only; leave it out for a heightmap")
        if (self.start_pose or self.robot) and self.model:
            raise InputError("a model folder holds only the walls; leave out robot or model")

    @property
    def start_pose(self) -> Pose | None:
        form = f"start must be X Y YAW, in metres and radians, not {self.start!r}"
        numbers = read_numbers(self.start.split(), (0, 2, 3), form)
        return Pose(*numbers) if numbers else None

    @property
    def is_classic(self) -> bool:
        return self.gazebo == "classic"
