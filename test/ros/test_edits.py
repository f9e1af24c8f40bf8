"""The node's parameter `edits`."""

from pathlib import Path

from nav_msgs.msg import OccupancyGrid
from scenes import Scene

from rpca_map_cleaner import Grid, clean, load_map
from rpca_map_cleaner.cleaning.edits.entries import Edit, Edits
from rpca_map_cleaner.cleaning.edits.fingerprint import fingerprint_of
from rpca_map_cleaner.formats.edits import encode_edits
from rpca_map_cleaner.formats.messages import grid_from_message
from rpca_map_cleaner.ros.messages import grid_message, header_message
from rpca_map_cleaner.ros.topics import LATCHED

RESOLUTION = 0.0625  # exact in a message's float32
ROOM = Grid(Scene(RESOLUTION, side=10).room(-3, -2, 3, 2).cells, RESOLUTION, (-5, -5, 0))
WALL, ZONE = {"wall": [[0, -1], [0, 1]]}, {"keepout": [[1, 0], [2, 0], [2, 1]]}


def write(path, *entries):
    edits = Edits(tuple(map(Edit.of, entries)), fingerprint=fingerprint_of(ROOM))
    path.write_bytes(encode_edits(edits))


def test_the_node_follows_its_edits_file_through_good_and_bad(rig, start_cleaner, tmp_path):
    write(path := tmp_path / "my edits.yaml", WALL, ZONE)
    maps, masks = (
        rig.node.create_publisher(OccupancyGrid, "map", LATCHED),
        rig.listen(OccupancyGrid, "map_keepout"),
    )
    cleaner = start_cleaner(edits=str(path))

    def send(grid):
        maps.publish(grid_message(grid, header_message("map", 1)))

    def expect(grid, *entries):
        wanted = clean(grid, edits=list(entries))
        mask = wanted.keepout or grid.with_cells(0 * grid.cells)
        cleaner.wait_for_map(lambda found: found == wanted.grid)
        rig.wait("the mask", lambda: masks and grid_from_message(masks[-1]) == mask)

    send(ROOM)
    expect(ROOM, WALL, ZONE)
    saved = Path(cleaner.call("save").message)
    assert load_map(saved.with_stem(f"{saved.stem}_keepout")) == grid_from_message(masks[-1])

    path.write_text("edits:\n  - wall: [[0, 0]]\n")
    cleaner.wait_for_warning("edit 1", "at least 2")
    send(cropped := Grid(ROOM.cells[8:, 16:], RESOLUTION, (-4, -4.5, 0)))
    expect(cropped, WALL, ZONE)

    write(path, other := {"wall": [[1, -1], [1, 1]]}, {"inside": [50, 0]})
    expect(cropped, other)
    cleaner.wait_for_log("edit 2, inside")

    send(elsewhere := Grid(ROOM.cells, RESOLUTION, (-4, -6, 0)))
    expect(elsewhere)
    cleaner.wait_for_warning("do not fit")

    write(path, ZONE)
    send(ROOM)
    expect(ROOM, ZONE)
    assert cleaner.set(edits="").successful
    expect(ROOM)


def test_edits_that_appear_later_apply_to_a_map_from_scans(rig, start_cleaner, tmp_path):
    path = tmp_path / "edits.yaml"
    cleaner = start_cleaner(input="scan", edits=str(path))
    rig.start("sim_lidar")
    cleaner.wait_for_warning("edits.yaml", "cannot be read")
    cleaner.wait_for_map(lambda grid: (grid.cells == 100).any())
    path.write_text("edits: [unknown: [[-99, -99], [99, -99], [99, 99], [-99, 99]]]")
    cleaner.wait_for_map(lambda grid: (grid.cells == -1).all())
