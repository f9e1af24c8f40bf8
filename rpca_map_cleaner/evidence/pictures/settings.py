"""The settings of pictures that come without a YAML."""

from dataclasses import dataclass

from ...declaration import SettingGroup, setting
from ...grid import MAX_RESOLUTION, MIN_RESOLUTION


@dataclass(frozen=True)
class ImageSettings(SettingGroup):
    """What a picture does not say about itself."""

    resolution: float = setting(
        0.05,  # the default of slam_toolbox and gmapping
        "Side of a pixel in a rendered scan or a bare map image",
        unit="m",
        limits=(MIN_RESOLUTION, MAX_RESOLUTION),
    )


IMAGE_DEFAULTS = ImageSettings()
