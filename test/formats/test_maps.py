"""Map files as people have them give the tidy file's grid, or a message that names the cause."""

import io
import os
import random
import struct
import unicodedata
import zlib
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
import yaml
from PIL import Image

from rpca_map_cleaner import Grid, load_map, save_map
from rpca_map_cleaner.cli.main import main
from rpca_map_cleaner.errors import InputError, OutputError
from rpca_map_cleaner.formats.maps import Stage, stage_of

CELLS = np.full((24, 32), -1, np.int8)
CELLS[4:20, 4:28] = 100
CELLS[6:18, 6:26] = 0
CELLS[4:6, 8:12] = 0  # a door, so that no flip goes unseen
SHADES = np.select([CELLS == 100, CELLS == 0], [0, 254], 205).astype(np.uint8)[::-1]
GRID = Grid(CELLS, 0.05, (-1, 2, 0))
TIDY = (
    "image: map.pgm\nresolution: 0.05\norigin: [-1.0, 2.0, 0.0]\nnegate: 0\n"
    "occupied_thresh: 0.65\nfree_thresh: 0.196\nmode: trinary\n"
)


def encoded(suffix, pixels, *options):
    return cv2.imencode(suffix, pixels, options)[1].tobytes()


def by_pillow(pixels, format, **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def pgm(maxval, text):
    values = np.rint(SHADES / 255 * maxval).astype(">u2" if maxval > 255 else "u1")
    head = f"P{2 if text else 5}\n# CREATOR: 7 editors\n32 24\n# depth\n{maxval}\n".encode()
    return head + (" ".join(map(str, values.ravel())).encode() if text else values.tobytes())


def palette_png():
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    shades, indices = np.unique(SHADES, return_inverse=True)
    rows = np.pad(indices.reshape(SHADES.shape).astype(np.uint8), ((0, 0), (1, 0)))
    head = b"IHDR" + struct.pack(">2I5B", 32, 24, 8, 3, 0, 0, 0)
    parts = head, b"PLTE" + shades.repeat(3).tobytes(), b"IDAT" + zlib.compress(rows), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, parts))


@pytest.fixture
def load(tmp_path):
    def write_and_load(text=TIDY, image=SHADES, name="map.pgm", yaml_name="map.yaml"):
        (tmp_path / name).write_bytes(image if isinstance(image, bytes) else encoded(".png", image))
        if text is None:
            return load_map(tmp_path / name)
        content = text if isinstance(text, bytes) else text.replace("map.pgm", name).encode()
        (tmp_path / yaml_name).write_bytes(content)
        return load_map(tmp_path / yaml_name)

    return write_and_load


YAMLS = {
    "crlf": TIDY.replace("\n", "\r\n"),
    "bom": "\ufeff" + TIDY,
    "utf-16": TIDY.encode("utf-16"),
    "comments": "# the café\n---\n" + TIDY.replace("\n", "  # note\n"),
    "tabs": TIDY.replace(": ", ":\t").replace("\n", "\t\n"),
    "capitals": TIDY.replace("trinary", "Trinary").replace("negate: 0", "negate: False"),
    "numbers": TIDY.replace("0.05", "5e-2").replace("-1.0, 2.0, 0.0", "-1, +2, 0"),
    "block list": TIDY.replace("[-1.0, 2.0, 0.0]", "\n  - -1\n  - 2\n  - 0"),
    "no optional keys": TIDY[: TIDY.index("negate")],
    "posix path": TIDY.replace("image: ", "image: /home/someone/else/"),
    "windows path": TIDY.replace("image: ", "image: C:\\Users\\me\\"),
    "quoted windows path": TIDY.replace("map.pgm", '"C:\\Users\\me\\map.pgm"'),
    "another case": TIDY.replace("map.pgm", "Map.PGM"),
}


@pytest.mark.parametrize("text", YAMLS.values(), ids=YAMLS)
def test_yaml_variants(load, text):
    assert load(text) == GRID


def test_names_with_spaces_and_accents(load):
    assert load(name="étage 1.pgm", yaml_name="étage 1.YML") == GRID
    as_macos = unicodedata.normalize("NFD", "côté.pgm")
    assert load(TIDY.replace("map.pgm", "côté.pgm"), name=as_macos) == GRID


def test_negate(load):
    assert load(TIDY.replace("negate: 0", "Negate: true"), 255 - SHADES) == GRID


def test_raw_mode_ignores_negate_and_the_thresholds(load):
    text = TIDY.replace("trinary", "raw").replace("negate: 0", "negate: 1").replace("0.65", "65")
    assert load(text, CELLS[::-1].view(np.uint8)) == GRID


@pytest.mark.filterwarnings("error")
def test_a_scale_map_may_have_no_shades_between_its_thresholds(load):
    cells = load(TIDY.replace("trinary", "scale").replace("0.196", "0.65")).cells
    assert np.array_equal(cells, CELLS)


def test_a_grey_far_from_the_savers_is_what_the_thresholds_say(load):
    image = np.where(SHADES == 205, 230, SHADES).astype(np.uint8)
    assert np.array_equal(load(image=image).cells, CELLS.clip(0))


def test_nan_yaw_is_zero_with_a_note(load, caplog):
    assert load(TIDY.replace(", 0.0]", ", -nan]")) == GRID
    assert "yaw" in caplog.text


@pytest.mark.parametrize("grey", [204, 205, 206])
def test_saved_grey_stays_unknown_under_humbles_threshold(load, caplog, grey):
    image = np.where(SHADES == 205, grey, SHADES).astype(np.uint8)
    assert load(TIDY.replace("0.196", "0.25"), image) == GRID
    assert [f"grey {grey} " in note for note in caplog.messages] == [True]


def test_modes_follow_nav2(load):
    ramp = np.array([[0, 89, 90, 100, 150, 205, 206, 255]], np.uint8)
    expected = {
        "trinary": [100, 100, -1, -1, -1, -1, 0, 0],
        "scale": [100, 100, 99, 91, 48, 0, 0, 0],
        "raw": [0, 89, 90, 100, -1, -1, -1, -1],
    }
    for mode, cells in expected.items():
        assert load(TIDY.replace("trinary", mode), ramp).cells.tolist() == [cells]


@pytest.mark.parametrize(("paint", "margin"), [(205, 0), (205, 4), (204, 4), (128, 4)])
def test_the_unexplored_space_of_a_scale_map_is_unknown(load, paint, margin):
    """The saver's grey is unknown anywhere; another only where it surrounds the map."""
    image = np.where(SHADES == 205, paint, SHADES).astype(np.uint8)
    if not margin:
        image = np.pad(image, 1)
    cells = load(TIDY.replace("trinary", "scale"), image).cells
    assert np.array_equal(cells if margin else cells[1:-1, 1:-1], CELLS)


@pytest.mark.parametrize("name", ["map.yaml", "map.pgm"])
@pytest.mark.parametrize(("zone", "around"), [(128, 254), (204, 254), (128, 128)])
def test_a_speed_mask_is_loaded_whole_and_not_cleaned(load, tmp_path, capsys, name, zone, around):
    image = np.where(SHADES == 205, around, SHADES).astype(np.uint8)
    image[8:16, 8:20] = zone
    text = TIDY.replace("trinary", "scale").replace("0.65", "1").replace("0.196", "0")
    assert load(text, image).cells[12, 12] == round(100 - zone / 2.55)
    assert main(["clean", str(tmp_path / name), "-o", str(tmp_path / "out.yaml")]) == 1
    assert "speed mask" in capsys.readouterr().err


def test_a_map_of_probabilities_is_no_speed_mask(tmp_path):
    cells = np.where(CELLS == 0, 3, CELLS)  # a flat floor, as SLAM clamps it
    cells[CELLS == 100] = np.random.default_rng(0).integers(40, 100, (CELLS == 100).sum())
    save_map(Grid(cells, 0.05), tmp_path / "map.yaml")
    assert main(["clean", str(tmp_path / "map.yaml"), "-o", str(tmp_path / "out.yaml")]) == 0


OPAQUE = np.full_like(SHADES, 255)
BLACK_BUT_CLEAR = np.dstack([SHADES * (SHADES != 205), OPAQUE * (SHADES != 205)])
IMAGES = {
    **{f"p5-{top}.pgm": pgm(top, text=False) for top in (15, 100, 255, 1023, 65535)},
    **{f"p2-{top}.pgm": pgm(top, text=True) for top in (15, 100, 255, 1023)},
    "deep.png": encoded(".png", SHADES.astype(np.uint16) * 257),
    "palette.png": palette_png(),
    "rgb.png": encoded(".png", np.dstack([SHADES] * 3)),
    "rgba.png": encoded(".png", np.dstack([SHADES] * 3 + [OPAQUE])),
    "clear.png": encoded(
        ".png", np.dstack([(SHADES == 254) * OPAQUE] * 3 + [(SHADES != 205) * OPAQUE])
    ),
    "keyed.png": by_pillow(
        SHADES // 254 * 254 + (SHADES == 205),
        "PNG",
        transparency=1,
        icc_profile=np.random.default_rng(0).bytes(9000),
    ),
    "grey.tif": encoded(".tif", SHADES),
    "clear.tif": by_pillow(BLACK_BUT_CLEAR, "TIFF", compression="tiff_lzw"),
    "map.bmp": encoded(".bmp", SHADES),
    "map.jpg": encoded(".jpg", SHADES, cv2.IMWRITE_JPEG_QUALITY, 90),
}


@pytest.mark.parametrize("name", IMAGES)
def test_image_variants_with_and_without_a_yaml(load, name):
    assert load(TIDY, IMAGES[name], name) == GRID
    assert load(None, IMAGES[name], name) == Grid(CELLS, 0.05)


def test_a_jpeg_without_its_end_marker_is_refused(load):
    with pytest.raises(InputError, match="cut off"):
        load(TIDY, IMAGES["map.jpg"][:-2] + bytes(999), "map.jpg")


def test_one_bit_png(load):
    image = encoded(".png", (SHADES > 0) * OPAQUE, cv2.IMWRITE_PNG_BILEVEL, 1)
    assert np.array_equal(load(image=image).cells, CELLS.clip(0))


@pytest.mark.parametrize("paint", [128, 204, 230])
def test_bare_image_with_another_grey_for_unknown(load, paint):
    image = np.where(SHADES == 205, paint, SHADES).astype(np.uint8)
    assert load(None, image) == Grid(CELLS, 0.05)


def test_dark_walls_are_not_taken_for_the_unknown(load):
    image = np.pad(np.array([[254, 180, 254]], np.uint8), 5, constant_values=60)
    assert load(None, image).cells[5, 5:8].tolist() == [0, -1, 0]


def test_soft_brush_strokes(load):
    image, floor = SHADES.copy(), SHADES == 254
    rng = np.random.default_rng(0)
    image[floor] = rng.integers(235, 256, floor.sum())
    image[SHADES == 0] = rng.integers(0, 80, (SHADES == 0).sum())
    assert load(image=image) == GRID
    assert load(None, image) == Grid(CELLS, 0.05)


ALIASES = "a0: &a0 {k: v}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [{', '.join([f'*a{n}'] * 9)}]}}\n" for n in range(40)
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a map's YAML"),
        ("image: [a", "not valid YAML in line"),
        (b"image: caf\xe9.pgm", "UTF-8"),
        ("a: " + "[" * 5000, "nested"),
        ("# long\n" * 20_000, "larger than"),
        (ALIASES + TIDY.replace("0.05", "*a40"), "'resolution' must be a single value"),
        (TIDY.replace("resolution", "scale"), "'resolution' key is missing"),
        (TIDY.replace("0.05", "0,05"), "'resolution' must be a number"),
        (TIDY.replace("0.05", "0"), "resolution 0 "),
        (TIDY.replace("0.05", "1e-9"), "resolution 1e-09 "),
        (TIDY.replace("-1.0", "1e9"), "origin"),
        (TIDY.replace("-1.0", "nan"), "origin"),
        (TIDY.replace(", 0.0]", "]"), "three numbers"),
        (TIDY.replace("trinary", "binary"), "'mode'"),
        (TIDY.replace("negate: 0", "negate: maybe"), "'negate'"),
        (TIDY.replace("0.65", "65"), "'occupied_thresh'"),
        (TIDY.replace("map.pgm", "old.pgm"), r"'old.pgm' is not in .* \(found map.pgm\)"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_bad_yaml_names_file_and_cause(load, text, cause):
    with pytest.raises(InputError, match=rf"map\.yaml: .*{cause}"):
        load(text)


@pytest.mark.parametrize("name", ["p5-255.pgm", "p2-255.pgm", "rgb.png", "map.bmp", "map.jpg"])
def test_truncated_image_is_refused_and_the_command_hides_the_decoders_noise(
    load, tmp_path, capfd, name
):
    with pytest.raises(InputError, match=f"{name}: .*cut off"):
        load(TIDY, IMAGES[name][:-40], name)
    capfd.readouterr()
    assert main(["clean", str(tmp_path / name), "-o", str(tmp_path / "out.yaml")]) == 1
    assert len(capfd.readouterr().err.splitlines()) == 1


def test_the_library_leaves_stderr_alone_while_it_reads(tmp_path, capfd):
    main(["clean", str(tmp_path / "none.png"), "-o", str(tmp_path / "out.yaml")])
    os.mkfifo(tmp_path / "map.png")
    with ThreadPoolExecutor() as thread:

        def feed():
            with (tmp_path / "map.png").open("wb") as pipe:  # opens once load_map is reading
                os.write(2, b"from another thread")
                pipe.write(IMAGES["rgb.png"])

        thread.submit(feed)
        load_map(tmp_path / "map.png")
    assert "from another thread" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("image", "cause"),
    [(b"", "is empty"), (encoded(".tif", SHADES.astype(np.float32)), "holds float32")],
    ids=["empty", "floats"],
)
def test_an_image_without_shades_is_named(load, image, cause):
    with pytest.raises(InputError, match=cause):
        load(image=image)


def test_header_that_claims_billions_of_pixels(load):
    with pytest.raises(InputError, match="past the limit"):
        load(image=b"P5 90000 90000 255\n\0")


@pytest.mark.parametrize("seed", range(30))
def test_save_then_load_is_exact(tmp_path, seed):
    rng = np.random.default_rng(seed)
    values = [-1, 0, 100] if seed % 2 else range(-1, 101)
    cells = rng.choice(values, rng.integers(1, 40, 2))
    grid = Grid(cells, 10 ** rng.uniform(-3, 1), rng.normal(size=3) * 10.0 ** rng.integers(-9, 6))
    stem = rng.choice(["map", "a: b #c", "1e3", "é & <x>", "'q' \"r\"", "[1]", "a\\b"])
    path = tmp_path / f"{stem}{rng.choice(['.yaml', '.png', '.bmp'])}"
    save_map(grid, path)
    assert load_map(path.with_suffix(".yaml")) == grid


def test_saved_map_is_one_that_every_nav2_reads_alike(tmp_path):
    save_map(GRID, tmp_path / "map.yaml")
    assert yaml.safe_load((tmp_path / "map.yaml").read_text()) == yaml.safe_load(TIDY)
    assert np.array_equal(cv2.imread(str(tmp_path / "map.pgm"), cv2.IMREAD_UNCHANGED), SHADES)


def test_save_refuses_lossy_formats_and_taken_names(tmp_path):
    with pytest.raises(OutputError, match="must end in"):
        save_map(GRID, tmp_path / "map.jpg")
    save_map(GRID, tmp_path / "map.yaml", overwrite=False)
    with pytest.raises(OutputError, match="already exists"):
        save_map(Grid([[0]], 1), tmp_path / "map.yaml", overwrite=False)
    assert load_map(tmp_path / "map.yaml") == GRID


@pytest.mark.parametrize(
    ("files", "name", "cause"),
    [
        ({"a.yaml": b"amcl: {image: 1}"}, "a.pgm", "a.yaml: is not a map"),
        ({"a.yaml": b"not: [yaml"}, "a.yaml", "a.yaml: is not a map"),
        ({"a.pgm": b"notes"}, "a.yaml", "a.pgm: is not a map"),
        ({"a.png": encoded(".png", SHADES // 2), "a.yaml": TIDY.encode()}, "a.png", "not a map"),
        ({"map.pgm": pgm(255, False), "b.yaml": TIDY.encode()}, "map.yaml", "image of b.yaml"),
    ],
)
def test_save_replaces_no_other_file(tmp_path, files, name, cause):
    for each, content in files.items():
        (tmp_path / each).write_bytes(content)
    with pytest.raises(OutputError, match=cause):
        save_map(GRID, tmp_path / name)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == files


@pytest.mark.parametrize(
    "files",
    [
        {"map.yaml": TIDY.encode(), "map.pgm": b"damaged"},
        {"map.yaml": TIDY.encode()},
        {"map.pgm": pgm(255, False)},
        {"map.yaml": b"", "map.pgm": b""},
    ],
)
def test_save_replaces_a_map_or_what_is_left_of_one(tmp_path, files):
    for each, content in files.items():
        (tmp_path / each).write_bytes(content)
    save_map(GRID, tmp_path / "map.yaml")
    assert load_map(tmp_path / "map.yaml") == GRID


def test_a_pipe_beside_a_picture_is_not_read_as_a_map(tmp_path):
    os.mkfifo(tmp_path / "pipe.yaml")
    (tmp_path / "map.pgm").write_bytes(pgm(255, False))
    save_map(GRID, tmp_path / "map.yaml")


def test_a_stage_holds_only_for_the_image_that_was_saved(tmp_path):
    save_map(GRID, tmp_path / "map.yaml", stage=Stage(finished=True))
    stages = [stage_of(tmp_path / name).finished for name in ("map.yaml", "map.pgm", "map.png")]
    assert stages == [True, True, False]


def test_mutated_files_raise_only_input_errors(load):
    rng, refused = random.Random(0), 0

    def mutated(content):
        content = bytearray(content)
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(min(len(content), 150))
            junk = rng.choice([rng.randbytes(1), b"", *(bytes([c]) for c in b'0919-[{&*!:"\\\n')])
            content[start : start + rng.randint(0, 2)] = junk
        return bytes(content)

    for _ in range(300):
        image = rng.choice(list(IMAGES.values()))
        for files in ((mutated(TIDY.encode()), image), (TIDY, mutated(image))):
            try:
                load(*files)
            except InputError as error:
                refused += 1
                assert "\n" not in str(error)  # noqa: PT017 - only some mutations are errors
    assert 200 < refused < 600


def test_every_public_map_loads(shared_data):
    for folder in (shared_data / "maps").iterdir():
        grid = load_map(next(folder.glob("*.yaml"), None) or next(folder.iterdir()))
        assert set(np.unique(grid.cells)) >= {0, 100}, folder.name
