import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

from rpca_map_cleaner.errors import InputError
from rpca_map_cleaner.transforms import (
    KEPT_SECONDS,
    MAX_FRAMES,
    LateTransformError,
    MissingLinkError,
    NoTransformError,
    Rigid,
    Transform,
    TransformBuffer,
)


def buffer(*transforms):
    tf = TransformBuffer()
    for transform in transforms:
        tf.add(transform)
    return tf


def odometry(stamp, x):
    return Transform(stamp, "odom", "base", Rigid((x, 0, 0)))


def test_euler_angles_are_those_of_urdf():
    rolled_then_turned = Rigid.from_euler(0, 0, roll=math.pi / 2, yaw=math.pi / 2)
    assert rolled_then_turned.matrix[:3, :3] == pytest.approx(np.roll(np.eye(3), 1, axis=0))


def test_a_lookup_goes_up_one_branch_and_down_another():
    a, b, c, d = (Rigid.from_euler(*row) for row in np.random.default_rng(0).normal(size=(4, 6)))
    links = [("root", "a", a), ("/a", "/b", b), ("root", "c", c), ("c", "d", d)]
    tf = buffer(*(Transform(0, *link, static=True) for link in links))
    expected = np.linalg.inv(c.matrix @ d.matrix) @ a.matrix @ b.matrix
    assert tf.lookup("d", "b", 1e9) == pytest.approx(expected)
    assert tf.newest("d", "b") == math.inf


@pytest.mark.parametrize("sign", [1, -1])
def test_interpolation_takes_the_shorter_turn(sign):
    start, end = Rigid.from_euler(0, 0, 0, 0.2, 0, 3.0), Rigid.from_euler(4, 2, 0, 0, 0.1, -2.5)
    end = end._replace(rotation=tuple(sign * value for value in end.rotation))
    tf = buffer(Transform(11, "odom", "base", end), Transform(10, "odom", "base", start))
    pose = tf.lookup("odom", "base", 10.25)
    turn = Slerp([0, 1], Rotation.from_quat([start.rotation, end.rotation]))(0.25)
    assert pose[:3, :3] == pytest.approx(turn.as_matrix(), abs=0.005)
    assert pose[:3, 3] == pytest.approx([1, 0.5, 0])


def test_a_missing_link_is_named_by_both_frames():
    with pytest.raises(MissingLinkError, match="from 'odom' to 'laser'"):
        buffer(odometry(0, 0)).lookup("odom", "laser", 0)


def test_only_a_time_after_the_newest_is_worth_waiting_for():
    tf = buffer(odometry(10, 0), odometry(11, 1))
    with pytest.raises(LateTransformError, match="'odom' -> 'base'"):
        tf.lookup("odom", "base", 11.1)
    with pytest.raises(NoTransformError) as raised:
        tf.lookup("odom", "base", 9.9)
    assert not isinstance(raised.value, LateTransformError)


def test_a_long_silence_is_bridged_only_at_rest():
    tf = buffer(odometry(0, 0), odometry(10, 0.02), odometry(20, 5))
    assert tf.lookup("odom", "base", 5)[0, 3] == pytest.approx(0.01)
    with pytest.raises(NoTransformError):
        tf.lookup("odom", "base", 15)


def test_a_link_starts_over_when_its_time_jumps_back():
    tf = buffer(odometry(100, 7), odometry(101, 8), odometry(0, 0), odometry(1, 1))
    assert tf.newest("odom", "base") == 1
    assert tf.lookup("odom", "base", 0.5)[0, 3] == 0.5


def test_old_samples_are_dropped():
    tf = buffer(*(odometry(step / 10, step) for step in range(1000)))
    assert tf.lookup("odom", "base", 100 - KEPT_SECONDS + 1)[0, 3] == pytest.approx(710)
    with pytest.raises(NoTransformError):
        tf.lookup("odom", "base", 100 - KEPT_SECONDS - 1)


@pytest.mark.parametrize(
    "bad",
    [
        odometry(1, math.nan),
        odometry(1, 1e9),
        odometry(math.nan, 0),
        Transform(1, "odom", "base", Rigid(rotation=(0, 0, 0, 0))),
        Transform(1, "odom", "base", Rigid(rotation=(0, 0, math.nan, 1))),
        Transform(1, "base", "odom", Rigid()),
        Transform(1, "base", "base", Rigid()),
    ],
)
def test_a_bad_transform_is_refused_and_changes_nothing(bad):
    tf = buffer(odometry(0, 0), odometry(2, 2))
    with pytest.raises(InputError, match="'base'"):
        tf.add(bad)
    assert tf.lookup("odom", "base", 1)[0, 3] == 1


def test_endless_new_frames_cannot_fill_the_memory():
    tf = buffer(Transform(0, "base", "laser", Rigid(), static=True))
    for stamp in range(MAX_FRAMES + 10):
        tf.add(odometry(stamp, 1))
        tf.add(Transform(stamp, "camera", f"person_{stamp}", Rigid()))
    assert tf.lookup("odom", "laser", stamp)[0, 3] == 1
    assert tf.connects("camera", f"person_{stamp}")
    assert not tf.connects("camera", "person_0")
