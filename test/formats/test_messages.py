import math
import random
from array import array
from types import SimpleNamespace as Fields

import cv2
import numpy as np
import pytest

from rpca_map_cleaner import Grid
from rpca_map_cleaner.errors import InputError
from rpca_map_cleaner.formats.messages import grid_from_message, picture_from_message

BGRA = np.random.default_rng(0).integers(0, 256, (3, 5, 4), np.uint8)
GREY, BGR = BGRA[..., 0], BGRA[..., :3]


def grid_message(data=(-1, 0, 100, 50, 0, 0), width=3, resolution=0.05, x=1.0, turn=(0, 0, 0, 1)):
    orientation = Fields(**dict(zip("xyzw", turn, strict=True)))
    origin = Fields(position=Fields(x=x, y=2.0), orientation=orientation)
    info = Fields(width=width, height=2, resolution=float(np.float32(resolution)), origin=origin)
    return Fields(info=info, data=array("b", data))


def image_message(encoding, pixels, padding=3):
    rows = np.pad(pixels.copy().reshape(3, -1).view(np.uint8), ((0, 0), (0, padding)))
    layout = {"height": 3, "width": 5, "step": rows.shape[1], "data": rows.tobytes()}
    return Fields(encoding=encoding, is_bigendian=pixels.dtype.byteorder == ">", **layout)


def test_grid_keeps_its_layout_and_the_resolution_that_was_meant():
    assert grid_from_message(grid_message()) == Grid([[-1, 0, 100], [50, 0, 0]], 0.05, (1, 2, 0))


@pytest.mark.parametrize(
    ("turn", "yaw"), [((0, 0, 0, 0), 0), ((0, 0, 0.707, 0.707), 90), ((0, 0, 0.5, -0.866), -60)]
)
def test_grid_yaw(turn, yaw):
    origin = grid_from_message(grid_message(turn=turn)).origin
    assert math.degrees(origin.yaw) == pytest.approx(yaw, abs=0.01)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"width": 4}, "has 6 cells"),
        ({"width": 2**31}, "has 6 cells"),
        ({"width": 0, "data": ()}, "empty"),
        ({"resolution": 0}, "resolution"),
        ({"resolution": math.nan}, "resolution"),
        ({"x": 1e9}, "origin"),
        ({"turn": (0, 0, 0, 2)}, "quaternion"),
        ({"turn": (0, 0, math.nan, 1)}, "quaternion"),
        ({"turn": (1, 0, 0, 0)}, "tilts"),
        ({"data": (0, 0, 0, 0, 0, 101)}, "-1 to 100"),
    ],
)
def test_malformed_grid(fault, cause):
    with pytest.raises(InputError, match=cause):
        grid_from_message(grid_message(**fault))


@pytest.mark.parametrize(
    ("encoding", "sent", "expected"),
    [
        ("mono8", GREY, GREY),
        ("mono16", (GREY.astype(int) * 256 + 128).astype("<u2"), GREY),
        ("mono16", (GREY.astype(int) * 256 + 128).astype(">u2"), GREY),
        ("bgr8", BGR, BGR),
        ("rgb8", BGR[..., ::-1], BGR),
        ("bgra8", BGRA, BGRA),
        ("rgba8", BGRA[..., [2, 1, 0, 3]], BGRA),
    ],
)
def test_image_with_row_padding(encoding, sent, expected):
    assert np.array_equal(picture_from_message(image_message(encoding, sent)), expected)


def test_compressed_image():
    message = Fields(format="png", data=array("B", cv2.imencode(".png", BGR)[1].tobytes()))
    assert np.array_equal(picture_from_message(message), BGR)


def test_mutated_images_raise_only_input_errors():
    rng, refused = random.Random(0), 0
    choices = {
        "encoding": ["mono8", "mono16", "rgba8", "32FC1", ""],
        "data": [b"", b"\0" * 7, b"\0" * 54],
        **{name: [0, 1, 2, 9, 54, 2**32 - 1] for name in ("width", "height", "step")},
    }
    for _ in range(500):
        message = image_message("bgr8", BGR)
        for name in rng.sample(list(choices), 2):
            setattr(message, name, rng.choice(choices[name]))
        try:
            assert picture_from_message(message).shape[:2] == (message.height, message.width)
        except InputError:
            refused += 1
    assert 250 < refused < 500
