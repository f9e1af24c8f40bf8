"""The frames of a video file."""

import logging
from collections.abc import Iterator
from pathlib import Path

import cv2

from ..arrays import Pixels
from ..errors import InputError
from .pictures import to_grey
from .quiet import codecs_silenced

SUFFIXES = (".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".ogv", ".webm")

log = logging.getLogger(__name__)


def read_video(path: Path) -> Iterator[Pixels]:
    """Yield each frame in grey."""
    path.open("rb").close()  # a missing file is not a damaged one
    with codecs_silenced():
        video = cv2.VideoCapture(str(path.resolve()))
    try:
        stated, count = int(video.get(cv2.CAP_PROP_FRAME_COUNT)), 0
        while True:
            with codecs_silenced():
                is_read, frame = video.read()
            if not is_read:
                break
            count += 1
            yield to_grey(frame)
    finally:
        video.release()
    if count == 0:
        raise InputError("is damaged, or is not a video that OpenCV can decode")
    if count < stated:
        log.warning("%s: only %d of its %d frames could be read", path, count, stated)
