"""Which frames of TF are taken as the odometry and as the map's."""

from itertools import pairwise

import pytest

from rpca_map_cleaner.tracking.frames import choose_frames, loose_base
from rpca_map_cleaner.transforms import Rigid, Transform, TransformBuffer


def tree(*chains):
    """Read chains such as 'odom > base = laser', in which > moves and = is static."""
    tf = TransformBuffer()
    for words in map(str.split, chains):
        for (parent, child), link in zip(pairwise(words[::2]), words[1::2], strict=True):
            tf.add(Transform(0, parent, child, Rigid(), static=link == "="))
    return tf


@pytest.mark.parametrize(
    ("chain", "grid_frame", "odom", "world", "is_slam"),
    [
        ("map > odom > base = laser", "", "odom", "map", True),
        ("map = odom > base = laser", "", "map", "", False),
        ("map = odom > base = laser", "map", "odom", "map", True),
        ("map = base = laser", "map", "map", "", False),
        ("odom > base = laser", "odom", "odom", "odom", False),
        ("r1/odom > base = laser", "r1/odom", "r1/odom", "r1/odom", False),
    ],
)
def test_only_a_map_that_moves_against_the_odometry_is_slams(
    chain, grid_frame, odom, world, is_slam
):
    frames = choose_frames(tree(chain), "laser", "odom", grid_frame, "")
    assert (frames.odom, frames.world, frames.is_slam) == (odom, world, is_slam)


@pytest.mark.parametrize(
    ("chains", "lidar", "base"),
    [
        (["wheels > base"], "laser", "base"),
        (["map > odom > base"], "laser", "base"),
        (["odom > base"], "r1/laser", "base"),
        (["r1/odom > r1/base", "r2/odom > r2/base"], "r2/laser", "r2/base"),
        (["r1/odom > r1/base", "r2/odom > r2/base"], "laser", ""),
        (["odom > base", "world = laser"], "laser", ""),
        (["odom > base", "wheels = laser"], "laser", ""),
        (["site = odom > base = laser"], "laser", ""),
    ],
)
def test_a_lidar_that_tf_leaves_loose_is_put_on_the_one_base_that_may_be_its(chains, lidar, base):
    assert loose_base(tree(*chains), lidar, "wheels") == base
