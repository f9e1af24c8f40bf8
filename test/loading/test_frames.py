import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rpca_map_cleaner.cli.main import main
from rpca_map_cleaner.errors import InputError
from rpca_map_cleaner.loading import frames
from rpca_map_cleaner.loading.frames import labelled_pictures, read_frames

IMAGE, SCAN = "sensor_msgs/msg/Image", "sensor_msgs/msg/LaserScan"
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


def save_bag(path, kind, messages):
    pytest.importorskip("rosbags")
    from bench.recording import Entry, write_bag

    entries = (Entry("/topic", kind, *numbered) for numbered in enumerate(messages))
    return write_bag(path / "a.bag", entries)


def scan(ranges, start=-1, span=2):
    step = span / max(len(ranges) - 1, 1)
    return {"ranges": ranges, "angle_min": start, "angle_increment": step, "range_max": 12}


def save_images(path):
    layout = {"height": 16, "width": 32, "step": 32, "encoding": "mono8"}
    return save_bag(path, IMAGE, [layout | {"data": picture.ravel()} for picture in PICTURES])


def save_scans(path):
    return save_bag(path, SCAN, [scan(np.ones(360))] * 2)


def save_matrix(path):
    np.save(path / "matrix.npy", PICTURES[:, 0].T)
    return path / "matrix.npy"


def save_picture(path):
    return save_folder(path) / "frame 9.png"


@pytest.mark.parametrize("save", [save_folder, save_video, save_array, save_images])
def test_frames_become_columns_in_their_order(tmp_path, save):
    path = save(tmp_path)
    whole, part = read_frames(path), read_frames(path, every=2, size=8)
    assert_allclose(whole.unflattened(whole.matrix), PICTURES, atol=3)  # the video is lossy
    assert_allclose(part.unflattened(part.matrix), PICTURES[::2, :4, :8], atol=3)


@pytest.mark.parametrize("save", [save_video, save_array])
def test_a_suffix_may_be_in_capitals(tmp_path, save):
    path = save(tmp_path)
    assert read_frames(path.rename(path.with_name(path.name.upper()))).shape == (16, 32)


def test_of_a_matrix_every_other_column_is_read(tmp_path):
    assert read_frames(save_matrix(tmp_path), every=2).matrix[0].tolist() == SHADES[::2]


def test_a_stack_of_floats_keeps_its_digits(tmp_path):
    np.save(tmp_path / "x.npy", [[[0.1]]])
    assert read_frames(tmp_path / "x.npy").matrix.item() == 0.1


@pytest.mark.parametrize(("size", "pixels"), [(1, [[0.25]]), (99, [[0, 0, 0, 1]])])
def test_pictures_are_averaged_down_and_never_enlarged(tmp_path, size, pixels):
    cv2.imwrite(str(tmp_path / "x.png"), np.array([[0, 0, 0, 1]], np.uint8))
    assert read_frames(tmp_path / "x.png", size=size).matrix.tolist() == pixels


def test_a_video_that_is_cut_off_gives_its_first_frames_and_a_warning(tmp_path, caplog):
    content = (path := save_video(tmp_path)).read_bytes()
    path.write_bytes(content[: content.rindex(b"00dc", 0, content.index(b"idx1"))])
    assert read_frames(path).matrix.shape[1] == 4
    assert "only 4 of its 5 frames" in caplog.text


def test_one_picture_is_the_matrix_itself(tmp_path):
    assert_array_equal(read_frames(save_picture(tmp_path)).matrix, PICTURES[1])


def test_scans_are_matched_by_angle_and_failed_beams_are_unseen(tmp_path):
    scans = [[], [1, 2, 3], [1, 9, np.inf, 9, 3], [np.nan, 4, 0]]
    found = read_frames(save_bag(tmp_path, SCAN, map(scan, scans)))
    assert_array_equal(found.seen.T, [[1, 1, 1], [1, 0, 1], [0, 1, 0]])
    assert_array_equal(found.matrix.T, [[1, 2, 3], [1, 3, 3], [1, 4, 3]])


def test_directions_that_a_scan_does_not_cover_are_unseen(tmp_path):
    scans = [scan([0, 1, 1, 1, 1, 1, 1], -3, 6), scan([3, 3], 0, 1)]
    found = read_frames(save_bag(tmp_path, SCAN, scans))
    assert found.seen[:, 1].tolist() == [0, 0, 0, 1, 1, 0, 0]
    assert found.matrix[0].tolist() == [0, 0]  # a beam that never returns has no mean


@pytest.mark.parametrize(
    ("kind", "message", "cause"),
    [
        ("nav_msgs/msg/OccupancyGrid", {}, "use rpca-map clean"),
        (SCAN, scan([0, 0]), "no scan has a return"),
        (SCAN, scan([1, 1], span=0), "not a fan of beams"),
    ],
)
def test_a_bag_of_no_use_is_named(tmp_path, kind, message, cause):
    with pytest.raises(InputError, match=rf"a\.bag: .*{cause}"):
        read_frames(save_bag(tmp_path, kind, [message]))


def test_a_bag_of_damaged_images_is_named(tmp_path):
    path = save_images(tmp_path)
    path.write_bytes(path.read_bytes().replace(b"\x05\0\0\0mono8", b"\xff\xff\0\0mono8"))
    with pytest.raises(InputError, match=r"a\.bag: has no intact frame"):
        read_frames(path)


def test_a_gallery_must_exist_and_its_hidden_folders_are_no_labels(tmp_path):
    with pytest.raises(InputError, match="gone: cannot be read"):
        labelled_pictures(tmp_path / "gone")
    for name in ("hall", ".thumbnails"):
        (tmp_path / name).mkdir()
        save_folder(tmp_path / name)
    assert set(labelled_pictures(tmp_path).values()) == {"hall"}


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
        (np.zeros((2, 0)), "shape"),
        (np.zeros((0, 2, 2)), "no intact frame"),
        ([["a"]], "real numbers"),
        ([[None]], "array of numbers"),
    ],
)
def test_a_bad_array_is_named(tmp_path, array, cause):
    np.save(tmp_path / "x.npy", array)
    with pytest.raises(InputError, match=rf"x\.npy: .*{cause}"):
        read_frames(tmp_path / "x.npy")


@pytest.mark.parametrize(
    ("old", "new"), [(b"}", b" "), (b"'shape'", b"b'hape'"), (b"|u1", b",u1"), (b"(5,", b"(-5,")]
)
def test_an_array_with_a_damaged_header_is_named(tmp_path, old, new):
    path = save_array(tmp_path)
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    with pytest.raises(InputError, match=r"stack\.npy: .*not a \.npy array"):
        read_frames(path)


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


@pytest.mark.parametrize("save", [save_folder, save_video, save_array, save_scans])
def test_too_many_entries_are_refused(tmp_path, monkeypatch, save):
    monkeypatch.setattr(frames, "MAX_ENTRIES", 600)  # more than any one frame has
    with pytest.raises(InputError, match="--size or --every"):
        read_frames(save(tmp_path))


def test_a_huge_picture_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "MAX_ENTRIES", 100)
    with pytest.raises(InputError, match=r"frame 9\.png: the matrix is past"):
        read_frames(save_picture(tmp_path))


def test_a_huge_matrix_is_refused_before_it_is_read(tmp_path):
    np.lib.format.open_memmap(tmp_path / "x.npy", "w+", np.uint8, (10_001, 10_000))  # a sparse file
    with pytest.raises(InputError, match="past 100,000,000 entries"):
        read_frames(tmp_path / "x.npy")
