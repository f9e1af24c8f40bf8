import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rpca_map_cleaner.cli.main import main
from rpca_map_cleaner.errors import InputError
from rpca_map_cleaner.loading import frames
from rpca_map_cleaner.loading.frames import read_frames

SHADES = [10, 60, 110, 160, 210]
PICTURES = np.array([np.full((16, 32), shade, np.uint8) for shade in SHADES])


def save_folder(path):
    for number, picture in enumerate(PICTURES, 8):
        cv2.imwrite(str(path / f"frame {number}.png"), picture)
    return path


def save_video(path):
    video = cv2.VideoWriter(str(path / "v.avi"), cv2.VideoWriter_fourcc(*"MJPG"), 10, (32, 16))
    for picture in PICTURES:
        video.write(cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR))
    video.release()
    return path / "v.avi"


def save_array(path):
    np.save(path / "stack.npy", PICTURES)
    return path / "stack.npy"


def save_scans(path, scans):
    """Write a ROS 1 bag of scans that each fan out over the same two radians."""
    rosbag1, typesys = (pytest.importorskip(f"rosbags.{name}") for name in ("rosbag1", "typesys"))
    store, name = typesys.get_typestore(typesys.Stores.ROS1_NOETIC), "sensor_msgs/msg/LaserScan"
    stamp = store.types["builtin_interfaces/msg/Time"](0, 0)
    header = store.types["std_msgs/msg/Header"](0, stamp, "laser")
    with rosbag1.Writer(path) as bag:
        connection = bag.add_connection("/scan", name, typestore=store)
        for time, ranges in enumerate(np.array(scan, np.float32) for scan in scans):
            step = 2 / max(len(ranges) - 1, 1)
            scan = store.types[name](header, -1, 1, step, 0, 0.1, 0.1, 12, ranges, ranges[:0])
            bag.write(connection, time, store.serialize_ros1(scan, name))
    return path


@pytest.mark.parametrize("save", [save_folder, save_video, save_array])
def test_frames_become_columns_in_their_order(tmp_path, save):
    path = save(tmp_path)
    whole, part = read_frames(path), read_frames(path, every=2, size=8)
    assert_allclose(whole.unflattened(whole.matrix), PICTURES, atol=3)
    assert_allclose(part.unflattened(part.matrix), PICTURES[::2, :4, :8], atol=3)


def test_a_video_that_is_cut_off_gives_its_first_frames_and_a_warning(tmp_path, caplog):
    content = (path := save_video(tmp_path)).read_bytes()
    path.write_bytes(content[: content.rindex(b"00dc", 0, content.index(b"idx1"))])
    assert read_frames(path).matrix.shape[1] == 4
    assert "only 4 of its 5 frames" in caplog.text


def test_one_picture_is_the_matrix_itself(tmp_path):
    assert_array_equal(read_frames(save_folder(tmp_path) / "frame 9.png").matrix, PICTURES[1])


def test_scans_are_matched_by_angle_and_failed_beams_are_unseen(tmp_path):
    scans = [[], [1, 2, 3], [1, 9, np.inf, 9, 3], [np.nan, 4, 0]]
    found = read_frames(save_scans(tmp_path / "scans.bag", scans))
    assert_array_equal(found.seen.T, [[1, 1, 1], [1, 0, 1], [0, 1, 0]])
    assert_array_equal(found.matrix.T, [[1, 2, 3], [1, 3, 3], [1, 4, 3]])


def test_pictures_of_unequal_size_are_named(tmp_path):
    cv2.imwrite(str(save_folder(tmp_path) / "odd.png"), np.zeros((8, 16), np.uint8))
    with pytest.raises(InputError, match=r"odd\.png: is 16 x 8, but .*frame 8\.png is 32 x 16"):
        read_frames(tmp_path, size=4)


def test_an_empty_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="holds neither pictures nor a bag"):
        read_frames(tmp_path)


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        ([[1, np.nan]], "NaN"),
        ([[[1, np.inf]]], "infinity"),
        ([1, 2], "shape"),
        ([["a"]], "real numbers"),
        ([[None]], "array of numbers"),
    ],
)
def test_a_bad_array_is_named(tmp_path, array, cause):
    np.save(tmp_path / "x.npy", array)
    with pytest.raises(InputError, match=rf"x\.npy: .*{cause}"):
        read_frames(tmp_path / "x.npy")


@pytest.mark.parametrize("name", ["x.npy", "x.mp4", "x.png"])
def test_a_missing_or_damaged_file_is_named_and_nothing_else_is_printed(tmp_path, capfd, name):
    with pytest.raises(InputError, match=f"{name}: cannot be read"):
        read_frames(tmp_path / name)
    (tmp_path / name).write_bytes(b"not what it says")
    with pytest.raises(InputError, match=f"{name}: .*(damaged|cut off)"):
        read_frames(tmp_path / name)
    capfd.readouterr()
    assert main(["decompose", str(tmp_path / name), "-o", str(tmp_path / "out")]) == 1
    assert len(capfd.readouterr().err.splitlines()) == 1


@pytest.mark.parametrize("save", [save_folder, save_video, save_array])
def test_too_many_entries_are_refused(tmp_path, monkeypatch, save):
    monkeypatch.setattr(frames, "MAX_ENTRIES", 2000)
    with pytest.raises(InputError, match="--size or --every"):
        read_frames(save(tmp_path))
