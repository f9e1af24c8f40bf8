"""Which step is guessed, and what is learned of the odometry."""

import pytest

from rpca_map_cleaner.tracking.guessing import Guesser
from rpca_map_cleaner.tracking.planar import AT_REST, Planar

PERIOD, STEP = 0.2, Planar(0.2)


def after(*steps):
    """Return a guesser that has seen `steps`: each the true one and the odometry's."""
    guesser = Guesser()
    for step, driven in steps:
        guesser.guesses(driven, None, PERIOD)
        guesser.learn(step, driven, PERIOD)
    return guesser


def first_guess(*steps):
    return after(*steps).guesses(STEP, None, PERIOD)[0]


def unsteady(count, change, error=0.0):
    """Return steps that `change` in length, and odometry that errs by a turn of `error`."""
    lengths = [0.2 + change * (i % 2) for i in range(count)]
    return [(Planar(x), Planar(x, error * (-1) ** i)) for i, x in enumerate(lengths)]


def test_a_lidar_may_be_moving_already_at_its_first_scan():
    (guess,) = Guesser().guesses(None, None, PERIOD)
    assert 2 * guess.doubt.metres > abs(STEP.shift)


def test_odometry_that_was_always_right_may_still_be_off():
    doubt = first_guess(*unsteady(100, 0)).doubt
    assert min(doubt.metres, doubt.radians) > 0.005


@pytest.mark.parametrize(
    ("change", "error", "is_odometry"), [(0, 0.007, True), (0.2, 0.085, True), (0, 0.03, False)]
)
def test_coasting_must_be_clearly_better_than_the_odometry(change, error, is_odometry):
    assert first_guess(*unsteady(100, change, error)).is_odometry == is_odometry


@pytest.mark.parametrize(("metres", "steps_since"), [(0.15, 0), (4, 15)])
def test_one_slip_or_jump_does_not_discredit_the_odometry_for_long(metres, steps_since):
    slip = STEP, Planar(0.2 + 1j * metres)
    assert first_guess(*unsteady(41, 0.05), slip, *unsteady(steps_since, 0.05)).is_odometry


def test_odometry_is_used_between_two_scans_whose_stamps_are_wrongly_close():
    assert Guesser().guesses(STEP, None, 0.001)[0].is_odometry


def test_two_lidars_that_scan_at_one_moment_show_no_speed():
    guesser = Guesser()
    guesser.learn(Planar(0.01), None, 0.001)
    assert abs(guesser.rate.shift) < 0.2


def test_the_lidar_does_not_coast_through_a_long_silence():
    assert after((STEP, None)).guesses(None, None, 10)[0].step.shift == pytest.approx(1)


@pytest.mark.parametrize(
    ("metres", "count", "is_wrong"), [(0.2, 10, True), (0.01, 1, False), (2, 1, False)]
)
def test_neither_a_tiny_step_nor_a_long_one_shows_a_wrong_mount(metres, count, is_wrong):
    sideways = Planar(1j * metres), Planar(metres)
    assert (after(*[sideways] * count).mount != AT_REST) == is_wrong


def test_a_slip_does_not_change_the_size_of_the_wheels():
    guess = after(*unsteady(20, 0), (Planar(0.1), Planar(0.9))).guesses(STEP, None, PERIOD)
    assert next(each for each in guess if each.is_odometry).step == pytest.approx(STEP, abs=0.005)


@pytest.mark.parametrize(
    ("turns", "flips", "is_mirrored"), [(2, 0, False), (10, 0, True), (10, 1, False)]
)
def test_it_takes_a_long_turn_against_the_odometry_to_flip_the_lidar(turns, flips, is_mirrored):
    against = Planar(0j, 0.1), Planar(0j, -0.1)
    assert after(*[against] * turns).is_mirrored(flips) == is_mirrored


def test_odometry_that_has_never_moved_gives_no_guess():
    assert not any(guess.is_odometry for guess in Guesser().guesses(AT_REST, AT_REST, PERIOD))
