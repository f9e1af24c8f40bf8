"""Picture files to and from arrays. Rows run from the top down, and colour is BGR."""

import re
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np

from ..arrays import Pixels
from ..errors import InputError, OutputError
from ..grid import MAX_CELLS
from .quiet import codecs_silenced
from .reading import reading

JPEG_SUFFIXES = (".jpg", ".jpeg")
SUFFIXES = (".pgm", ".png", ".bmp", ".ppm", ".pbm", ".pnm", ".tif", ".tiff", *JPEG_SUFFIXES)
WHITE = 255
JPEG_NOISE = 24  # shades; more than JPEG adds beside white

# Magic number, then width, height and maxval, with comments anywhere between them.
_PNM_HEADER = re.compile(rb"P([2356])(?:(?:\s|#[^\r\n]*[\r\n])+(\d{1,10})\b){3}")
_MAY_HIDE_ALPHA = re.compile(rb"II[*+]\0|MM\0[*+]|\x89PNG(?:(?!IDAT).)*?tRNS", re.DOTALL)


def read_picture(path: Path) -> Pixels:
    """Return the picture as uint8 `[row, column]`, with a last axis if it is BGR or BGRA."""
    with reading(path), codecs_silenced():
        return decode_picture(path.read_bytes())


def decode_picture(data: bytes | Pixels) -> Pixels:
    """Return what `read_picture` would for a file that holds `data`."""
    buffer = np.frombuffer(data, np.uint8)
    if buffer.size == 0:
        raise InputError("the picture is empty")
    if bytes(buffer[:2]) in (b"P2", b"P3"):  # OpenCV wants white space after the last number
        buffer = np.append(buffer, np.uint8(ord("\n")))
    try:
        pixels = cv2.imdecode(buffer, cv2.IMREAD_UNCHANGED)
    except cv2.error as error:  # OpenCV checks the header against the same limit as ours
        raise InputError(
            f"the picture's header claims a size past the limit of {MAX_CELLS:,} pixels, "
            "or past this computer's memory"
        ) from error
    if pixels is None or _is_cut_jpeg(buffer):
        raise InputError("the picture is cut off, damaged, or not PGM, PNG, BMP, JPEG or TIFF")
    if pixels.dtype not in (np.uint8, np.uint16):
        raise InputError(f"the picture holds {pixels.dtype}; save it with 8 or 16 bits a channel")
    pixels = to_eight_bits(pixels, _stated_white(buffer))
    if pixels.shape[2:] != (4,) and _MAY_HIDE_ALPHA.match(buffer.data):
        return _with_alpha(pixels, buffer)
    return pixels


def _with_alpha(pixels: Pixels, buffer: Pixels) -> Pixels:
    """OpenCV drops the alpha of a grey TIFF, and a grey PNG's transparent shade."""
    # Not through Image.open, whose limit on the size is lower than ours.
    from PIL.PngImagePlugin import PngImageFile
    from PIL.TiffImagePlugin import TiffImageFile

    reader = PngImageFile if bytes(buffer[1:4]) == b"PNG" else TiffImageFile
    try:
        picture = reader(BytesIO(buffer.data))
        if picture.mode not in ("LA", "PA") and "transparency" not in picture.info:
            return pixels
        return np.dstack([to_grey(pixels)] * 3 + [np.asarray(picture.convert("RGBA"))[..., 3]])
    except Exception as error:  # Pillow raises many kinds, even SyntaxError
        raise InputError(
            "the picture's transparency cannot be read; save it as RGBA PNG"
        ) from error


def to_eight_bits(pixels: Pixels, white: int | None = None) -> Pixels:
    """Scale `pixels` so that `white`, by default their type's largest value, becomes 255."""
    white = white or np.iinfo(pixels.dtype).max
    if white == WHITE:
        return pixels
    return cv2.convertScaleAbs(pixels, alpha=WHITE / white)


def _is_cut_jpeg(buffer: Pixels) -> bool:
    """Older OpenCV makes up the missing rows of a JPEG whose last scan has no end marker."""
    if bytes(buffer[:2]) != b"\xff\xd8":
        return False
    data = buffer.tobytes()
    return data.rfind(b"\xff\xd9") < data.rfind(b"\xff\xda")


def _stated_white(buffer: Pixels) -> int | None:
    """Return a PGM's or PPM's maxval, unless OpenCV has already scaled by it."""
    header = _PNM_HEADER.match(buffer.data)
    if header is None:
        return None
    is_text, maxval = header[1] in b"23", int(header[2])
    return None if is_text and maxval <= WHITE else maxval


def to_grey(pixels: Pixels) -> Pixels:
    """Return the mean of the colour channels, as nav2 takes it. Alpha is left out."""
    if pixels.ndim == 2:
        return pixels
    weights = np.array([[1 / 3, 1 / 3, 1 / 3, 0]])
    return cv2.transform(pixels, weights[:, : pixels.shape[2]])


def encode_picture(pixels: Pixels, path: Path) -> bytes:
    """Return the bytes of a picture file in the format that the suffix of `path` names."""
    try:
        with codecs_silenced():
            succeeded, buffer = cv2.imencode(path.suffix, pixels)
    except cv2.error:
        succeeded = False
    if not succeeded:
        raise OutputError(f"{path}: this picture cannot be saved in that format; use .png")
    return buffer.tobytes()


def pictures_in(folder: Path) -> list[Path]:
    """Return the folder's picture files in counting order: frame2 comes before frame10."""
    with reading(folder):
        paths = [path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES]
    visible = (path for path in paths if not path.name.startswith("."))
    return sorted(visible, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.name))
