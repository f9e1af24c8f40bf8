import cv2
import numpy as np
import pytest

from rpca_map_cleaner import load_map
from rpca_map_cleaner.errors import InputError
from rpca_map_cleaner.grid import OCCUPIED, UNKNOWN

KEYS = "resolution: 0.05\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196"


def marked(shade, width=1, unexplored=205, floor=254):
    """Return a floor beside unexplored space, with a line down the floor from column 20 on."""
    pixels = np.full((40, 80), floor, np.uint8)
    pixels[:, 50:], pixels[:, 20 : 20 + width] = unexplored, shade
    return pixels


@pytest.fixture
def mark(tmp_path):
    """Save the pixels as a map, and return what the line is read as."""

    def read(pixels, name="map.yaml", mode="trinary", faint_marks=True):
        cv2.imwrite(str(tmp_path / "map.png"), pixels)
        (tmp_path / "map.yaml").write_text(f"image: map.png\nmode: {mode}\n{KEYS}")
        return load_map(tmp_path / name, resolution=0.05, faint_marks=faint_marks).cells[20, 20]

    return read


@pytest.mark.parametrize("name", ["map.yaml", "map.png"])
def test_faint_marks_are_obstacles_only_on_request(mark, name):
    assert mark(marked(140), name) == OCCUPIED
    assert mark(marked(140), name, faint_marks=False) == UNKNOWN


def test_a_faint_mark_is_clearly_darker_than_the_unexplored(mark):
    assert mark(marked(190)) == UNKNOWN
    assert mark(marked(140, unexplored=150)) == UNKNOWN


def test_a_streak_is_no_mark_even_beside_one(mark):
    pixels = marked(205)
    pixels[:, 30] = 140
    assert mark(pixels) == UNKNOWN


def test_a_wide_grey_patch_is_no_mark(mark):
    assert mark(marked(140, width=10)) == UNKNOWN


def test_transparent_black_is_no_mark(mark):
    grey = marked(0)
    assert mark(np.dstack([grey, grey, grey, 255 * np.sign(grey)])) == UNKNOWN


def test_the_shades_of_a_raw_map_are_values_and_never_marks(mark):
    assert mark(marked(140, floor=0), mode="raw") == UNKNOWN


def test_a_bare_picture_with_no_usable_resolution_is_named(tmp_path):
    cv2.imwrite(str(tmp_path / "map.png"), marked(0))
    with pytest.raises(InputError, match=r"map\.png: .*resolution"):
        load_map(tmp_path / "map.png", resolution=0)
