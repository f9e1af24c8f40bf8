"""When a scan waits for TF, and what is read from it."""

from dataclasses import replace

import numpy as np
import pytest

from rpca_map_cleaner.scan import Scan
from rpca_map_cleaner.tracking.notes import Notes
from rpca_map_cleaner.tracking.odometry import Odometry
from rpca_map_cleaner.transforms import Rigid, Transform


def odometry_of(*messages, patience=0.0):
    odometry = Odometry(patience, "odom", "", Notes(0))
    for each in messages:
        (odometry.add_scan if isinstance(each, Scan) else odometry.add_transform)(each)
    return [reading for _, reading in odometry.release()]


def scan_at(stamp):
    return Scan(stamp, "laser", np.ones(4, np.float32), 0, 0.1)


def test_scans_whose_stamps_barely_advance_do_not_pile_up():
    assert odometry_of(*(scan_at(i * 1e-6) for i in range(1000)), patience=0.2)


@pytest.mark.parametrize(("seconds", "is_located"), [(2, True), (8, False)])
def test_slams_last_correction_goes_out_of_date(seconds, is_located):
    links = Transform(0, "map", "odom", Rigid()), Transform(seconds, "odom", "laser", Rigid())
    assert (odometry_of(*links, scan_at(seconds))[0].located is not None) == is_located


def moving_at(*stamps):
    return [Transform(stamp, "odom", "laser", Rigid((stamp, 0, 0))) for stamp in stamps]


def test_a_second_lidars_scan_at_the_same_stamp_takes_no_time():
    mount = Transform(0, "laser", "rear", Rigid(), static=True)
    readings = odometry_of(mount, scan_at(5), replace(scan_at(5), frame="rear"))
    assert readings[0].time == readings[1].time


@pytest.mark.parametrize(
    "messages",
    [
        [Transform(0, "odom", "base", Rigid()), scan_at(0)],
        [*moving_at(0, 1), scan_at(0), replace(scan_at(0), frame="rear")],
    ],
    ids=["the first lidar's", "a second lidar's"],
)
def test_a_first_scan_waits_for_a_mount_that_is_just_behind_it(messages):
    assert len(odometry_of(*messages, patience=0.2)) < len(odometry_of(*messages))


@pytest.mark.parametrize(("patience", "count"), [(0.2, 1), (10, 0)])
def test_only_a_recording_waits_for_the_odometry_of_the_whole_sweep(patience, count):
    assert len(odometry_of(*moving_at(0, 1), scan_at(1), patience=patience)) == count


def test_a_scan_that_is_older_than_all_odometry_does_not_wait_for_it():
    assert odometry_of(*moving_at(5, 6), scan_at(1), patience=0.2)


def test_once_tf_has_had_time_to_start_scans_do_not_wait_for_odometry_that_it_lacks():
    assert len(odometry_of(scan_at(0), scan_at(3), patience=0.2)) == 2


def test_a_recording_does_not_wait_for_odometry_that_it_has():
    assert odometry_of(*moving_at(0, 1), scan_at(0.5), patience=10)
