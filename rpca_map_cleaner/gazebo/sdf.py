"""The SDF around the walls. Only numbers go into the templates; a user's text goes in as text."""

from xml.etree import ElementTree

from ..formats.pictures import WHITE
from .heightmap import Heightmap
from .settings import ExportSettings

MESH, HEIGHTS, DIFFUSE, NORMAL = "walls.stl", "heightmap.png", "diffuse.png", "normal.png"
VERSION = "1.6"  # Classic and Harmonic both read it
SIGNATURE = " Written by rpca-map export. Exporting to this folder again replaces it. "
SUNK = 0.005  # metres that a heightmap's floor lies under the ground, or the two would flicker

SYSTEMS = """
<plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>
<plugin filename="gz-sim-user-commands-system" name="gz::sim::systems::UserCommands"/>
<plugin filename="gz-sim-scene-broadcaster-system" name="gz::sim::systems::SceneBroadcaster"/>
<plugin filename="gz-sim-imu-system" name="gz::sim::systems::Imu"/>
<plugin filename="gz-sim-sensors-system" name="gz::sim::systems::Sensors">
  <render_engine>ogre2</render_engine>
</plugin>"""
# The default detector lets a body slip into a thin wall of a heightmap.
BULLET = "<dart><collision_detector>bullet</collision_detector></dart>"


def world(
    walls: str, robot: str, centre: tuple[float, float], size: float, settings: ExportSettings
) -> bytes:
    """Return a complete world, whose ground is a square of `size` metres around `centre`."""
    plane = f"<geometry><plane><normal>0 0 1</normal><size>{size} {size}</size></plane></geometry>"
    return document(f"""
    <world name="map">
      <physics type="ode">
        <max_step_size>0.002</max_step_size>
        <real_time_factor>1</real_time_factor>
        <real_time_update_rate>500</real_time_update_rate>
        {BULLET if settings.format == "heightmap" else ""}
      </physics>
      {"" if settings.is_classic else SYSTEMS}
      <scene><ambient>0.6 0.6 0.6 1</ambient><background>0.85 0.9 0.95 1</background></scene>
      <light name="sun" type="directional">
        <cast_shadows>true</cast_shadows>
        <diffuse>0.8 0.8 0.78 1</diffuse>
        <direction>-0.45 0.3 -0.85</direction>
      </light>
      <model name="ground">
        <static>true</static>
        <pose>{centre[0]} {centre[1]} 0 0 0 0</pose>
        <link name="ground">
          <collision name="collision">{plane}</collision>
          <visual name="visual">{plane}{material(0.85, 0.84, 0.8)}</visual>
        </link>
      </model>
      {walls}
      {robot}
    </world>""")


def model_config(name: str) -> bytes:
    """Return the model.config of a model folder."""
    root = ElementTree.Element("model")
    ElementTree.SubElement(root, "name").text = "".join(filter(str.isprintable, name))
    ElementTree.SubElement(root, "sdf", version=VERSION).text = "model.sdf"
    return _encode(root)


def mesh_walls() -> str:
    """Return the model of the mesh. A bare file name is the one URI that needs no set-up."""
    geometry = f"<geometry><mesh><uri>{MESH}</uri></mesh></geometry>"
    return _walls("0 0 0", geometry, geometry + material(0.45, 0.55, 0.7))


def heightmap_walls(heightmap: Heightmap, wall_height: float) -> str:
    """Return the model of a heightmap, corrected so that visual and collision both lie on the map.

    Gazebo scales heights by the brightest sample. Harmonic places the visual by <pos> alone and
    the collision by the pose alone, and it shrinks the collision by one sample.
    """
    side, height = len(heightmap.samples), wall_height * int(heightmap.samples.max()) / WHITE + SUNK
    place = f"{heightmap.centre[0]} {heightmap.centre[1]} {-SUNK}"
    images = f"<diffuse>{DIFFUSE}</diffuse><normal>{NORMAL}</normal>"

    def geometry(size: float, texture: str = "") -> str:
        shape = f"<uri>{HEIGHTS}</uri><size>{size} {size} {height}</size><pos>{place}</pos>"
        shape += "<sampling>1</sampling>"  # the default quadruples the samples
        return f"<geometry><heightmap>{shape}{texture}</heightmap></geometry>"

    collision = geometry(heightmap.size * side / (side - 1))
    visual = geometry(heightmap.size, f"<texture><size>1</size>{images}</texture>")
    return _walls(place, collision, visual)


def material(red: float, green: float, blue: float) -> str:
    """Return a plain colour."""
    colour = f"{red} {green} {blue} 1"
    return f"<material><ambient>{colour}</ambient><diffuse>{colour}</diffuse></material>"


def _walls(place: str, collision: str, visual: str) -> str:
    return f"""
    <model name="walls">
      <static>true</static>
      <link name="walls">
        <pose>{place} 0 0 0</pose>
        <collision name="collision">{collision}</collision>
        <visual name="visual">{visual}</visual>
      </link>
    </model>"""


def document(body: str) -> bytes:
    """Return the SDF file that holds a world or a model."""
    root = ElementTree.fromstring(f'<sdf version="{VERSION}">{body}</sdf>')
    root.insert(0, ElementTree.Comment(SIGNATURE))
    return _encode(root)


def _encode(root: ElementTree.Element) -> bytes:
    ElementTree.indent(root)
    return b"%s\n" % ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
