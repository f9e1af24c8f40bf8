"""A picture, an array, a folder of pictures, a video or a bag as one matrix, for the toolbox."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from ..arrays import Floats, Mask, Pixels
from ..errors import InputError
from ..formats import videos
from ..formats.bags.files import storage_files
from ..formats.messages import picture_from_message
from ..formats.npy import read_array
from ..formats.pictures import pictures_in, read_picture, to_grey
from ..formats.reading import reading
from ..lowrank.checks import real_matrices, require_finite
from ..scan import Scan

THUMBNAIL = 64  # pixels a side at which pictures are compared: nearby dots then overlap
MAX_ENTRIES = 100_000_000  # decomposing takes up to 160 bytes for each

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Frames:
    """A matrix with one column a frame. A single picture or 2-D array is the matrix itself."""

    matrix: Floats
    shape: tuple[int, ...] | None = None  # of a frame, if the columns are pictures
    seen: Mask | None = None  # False for a beam with no return, which holds its mean instead
    is_grey: bool = False  # the values run from black at 0 to white at 255

    def unflattened(self, columns: Floats) -> Floats:
        """Return columns like the matrix's as (count, height, width), if they are pictures."""
        return columns.T.reshape(-1, *self.shape) if self.shape else columns


def read_frames(path: Path, *, every: int = 1, size: int | None = None, topic: str = "") -> Frames:
    """Read every `every`-th frame, with pictures shrunk to a longer side of at most `size`."""
    if every < 1:
        raise InputError(f"--every must be 1 or more, not {every}")
    if storage_files(path):
        return _read_bag(path, every, size, topic)
    if path.is_dir():
        if not (paths := pictures_in(path)[::every]):
            raise InputError(f"{path}: holds neither pictures nor a bag")
        return read_pictures(paths, size)
    if path.suffix.lower() == ".npy":
        with reading(path):
            return _stack_array(read_array(path), every, size)
    if path.suffix.lower() in videos.SUFFIXES:
        with reading(path):
            return _stack(_numbered(islice(videos.read_video(path), 0, None, every)), size)
    picture = _shrunk(to_grey(read_picture(path)), size)
    with reading(path):
        _check_size(picture.size)
    return Frames(picture, is_grey=True)


def read_pictures(paths: Iterable[Path], size: int | None) -> Frames:
    """Read picture files of one size, a column each."""
    return _stack(((str(path), to_grey(read_picture(path))) for path in paths), size)


def labelled_pictures(gallery: Path) -> dict[Path, str]:
    """Return the pictures in the sub-folders of `gallery`, each with its folder's name."""
    with reading(gallery):
        folders = sorted(path for path in gallery.iterdir() if path.is_dir())
    visible = (folder for folder in folders if not folder.name.startswith("."))
    labels = {path: folder.name for folder in visible for path in pictures_in(folder)}
    if not labels:
        raise InputError(f"{gallery}: holds no sub-folders of pictures; make one for each label")
    return labels


def _shrunk(picture: Pixels, size: int | None) -> Floats:
    """Return a grey picture as floats, averaged down to a longer side of at most `size`."""
    if size is not None and size < 1:
        raise InputError(f"--size must be 1 or more, not {size}")
    floats = picture if picture.dtype.kind == "f" else picture.astype(np.float32)
    if size is None or size >= max(picture.shape):
        return floats
    height, width = (max(1, round(side * size / max(picture.shape))) for side in picture.shape)
    small: Pixels = cv2.resize(floats, (width, height), interpolation=cv2.INTER_AREA)
    return small


def _stack_array(stored: Pixels, every: int, size: int | None) -> Frames:
    if stored.ndim not in (2, 3):
        raise InputError(f"has shape {stored.shape}; save a matrix, or (frames, rows, columns)")
    if stored.ndim == 3:
        return _stack(_numbered(map(_finite, stored[::every])), size, is_grey=False)
    _check_size(stored[:, ::every].size)
    return Frames(_finite(stored[:, ::every]))


def _finite(stored: Pixels) -> Floats:
    matrix = real_matrices(stored)
    require_finite(matrix)
    return matrix


def _read_bag(path: Path, every: int, size: int | None, name: str) -> Frames:
    from ..formats.bags.reader import GRID, SCAN, open_bag  # only bags need rosbags

    with reading(path), open_bag(path) as bag:
        topic = bag.choose_topic(name)
        if topic.kind == GRID:
            raise InputError(f"{topic.name} holds maps, not scans; use rpca-map clean")
        log.info("%s: reading %s", path, topic.name)
        messages = bag.messages(topic, every=every)
        if topic.kind == SCAN:
            return _stack_scans(map(Scan.from_message, messages))
        return _stack(_numbered(to_grey(picture_from_message(m)) for m in messages), size)


def _stack_scans(scans: Iterable[Scan]) -> Frames:
    """Beam counts may vary, so each scan is sampled in the directions of the first."""
    columns: list[Floats] = []
    for scan in scans:
        if not scan.valid.any():
            continue
        scan.check()
        if not columns:
            directions = scan.angles
        beams = np.rint((directions - scan.angle_min) / scan.angle_increment).astype(int)
        beams[(beams < 0) | (beams >= len(scan.ranges))] = -1
        columns.append(np.append(np.where(scan.valid, scan.ranges, 0), np.float32(0))[beams])
        _check_size(len(columns) * len(directions))
    if not columns:
        raise InputError("no scan has a return")
    ranges = np.column_stack(columns)
    seen = ranges > 0
    means = ranges.sum(axis=1, keepdims=True) / np.maximum(seen.sum(axis=1, keepdims=True), 1)
    return Frames(np.where(seen, ranges, means).astype(np.float32), seen=seen)


def _numbered(pictures: Iterable[Pixels]) -> Iterator[tuple[str, Pixels]]:
    return ((f"frame {number}", picture) for number, picture in enumerate(pictures, 1))


def _stack(named: Iterable[tuple[str, Pixels]], size: int | None, is_grey: bool = True) -> Frames:
    frames: list[Floats] = []
    for name, picture in named:
        if not frames:
            first_name, first_shape = name, picture.shape
        if picture.shape != first_shape:
            sizes = [f"{width} x {height}" for height, width in (picture.shape, first_shape)]
            raise InputError(f"{name}: is {sizes[0]}, but {first_name} is {sizes[1]}")
        frames.append(_shrunk(picture, size))
        _check_size(len(frames) * frames[0].size)
    if not frames:
        raise InputError("has no intact frame")
    matrix = np.stack(frames).reshape(len(frames), -1).T
    return Frames(matrix, frames[0].shape, is_grey=is_grey)


def _check_size(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise InputError(f"the matrix is past {MAX_ENTRIES:,} entries; use --size or --every")
