import subprocess
import sys

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose

from rpca_map_cleaner.cli.main import main
from rpca_map_cleaner.formats.atomic import write_files
from rpca_map_cleaner.formats.pictures import encode_picture
from rpca_map_cleaner.grid import Pose
from rpca_map_cleaner.lowrank.pursuit import SOLVERS
from rpca_map_cleaner.sim.buildings import office
from rpca_map_cleaner.sim.lidar import sweeps
from rpca_map_cleaner.sim.matrices import gross_errors, with_noise
from rpca_map_cleaner.sim.pictures import render
from rpca_map_cleaner.sim.routes import Route

pytest.importorskip("matplotlib")

BACKGROUND = np.random.default_rng(0).integers(50, 150, (24, 40), np.uint8)
PLANTED = gross_errors(50, 50, 2)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the command in a folder with a matrix, and with frames of a square passing by."""
    monkeypatch.chdir(tmp_path)
    np.save("matrix.npy", PLANTED.matrix)
    for number in range(18):
        frame = BACKGROUND.copy()
        frame[10:14, 2 * number : 2 * number + 4] = 255
        save(tmp_path / f"frames/{number}.png", frame)

    def run(line, code=0):
        assert main(line.split()) == code
        printed = capsys.readouterr()
        return printed.err if code else printed.out

    return run


def save(path, pixels):
    write_files({path: encode_picture(pixels, path)})


def is_drawn(path):
    return cv2.imread(path).std() > 10


@pytest.mark.parametrize("solver", SOLVERS)
def test_decompose_splits_a_matrix(run, solver):
    printed = run(f"decompose matrix.npy -o out --solver {solver}")
    assert "rank 2" in printed
    assert ", converged" in printed
    assert_allclose(np.load("out/low_rank.npy"), PLANTED.low_rank, atol=1e-5)
    assert_allclose(np.load("out/sparse.npy"), PLANTED.sparse, atol=1e-5)
    assert all(is_drawn(f"out/{name}.png") for name in ("low_rank", "sparse", "figure"))


def test_decompose_parts_background_from_foreground(run):
    run("decompose frames -o out")
    assert np.load("out/low_rank.npy").shape == (18, 24, 40)
    assert_allclose(cv2.imread("out/low_rank/00004.png", 0).astype(int), BACKGROUND, atol=2)
    rows, columns = np.nonzero(cv2.imread("out/sparse/00004.png", 0) > 50)
    assert (set(rows), set(columns)) == ({10, 11, 12, 13}, {6, 7, 8, 9})


@pytest.mark.parametrize("level", ["", "auto", "0.0003"])
def test_decompose_leaves_dense_noise_out(run, level):
    np.save("noisy.npy", with_noise(PLANTED, 0.01)[0])
    assert "rank 2," not in run("decompose noisy.npy -o out")
    printed = run(f"decompose noisy.npy -o out --noise {level}")
    assert "rank 2," in printed
    assert ", noise 0.000" in printed


def test_decompose_admits_an_unfinished_solve(run):
    assert "NOT converged after 2" in run("decompose matrix.npy -o out --max-iterations 2")


@pytest.mark.parametrize(
    ("name", "mean", "modes"), [("frames", (24, 40), (3, 24, 40)), ("matrix.npy", (50,), (50, 3))]
)
def test_decompose_by_pca(run, name, mean, modes):
    assert "3 modes" in run(f"decompose {name} -o out --method pca --components 3")
    assert (np.load("out/mean.npy").shape, np.load("out/modes.npy").shape) == (mean, modes)
    assert np.load("out/scores.npy").shape[1] == 3
    assert is_drawn("out/figure.png")


def test_pca_keeps_most_of_the_variance_by_default(run):
    line = "decompose matrix.npy -o out --method pca"
    assert run(line) == run(f"{line} --share 0.95") != run(f"{line} --share 1")


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("method", ["rpca", "pca"])
def test_decompose_takes_a_blank_picture(run, tmp_path, method):
    save(tmp_path / "blank.png", np.zeros((5, 5), np.uint8))
    run(f"decompose blank.png -o out --method {method}")
    assert not np.load("out/low_rank.npy").any()


def test_an_input_taken_for_the_noise_level_gets_a_hint(capsys):
    with pytest.raises(SystemExit):
        main(["decompose", "--noise", "matrix.npy", "-o", "out"])
    assert "put INPUT before this flag" in capsys.readouterr().err


def test_embed_draws_the_frames(run):
    pytest.importorskip("sklearn")
    assert "18 frames" in run("embed frames --neighbours 4")
    assert is_drawn("embedding.png")


def test_recognize_tells_places_from_new_ones_and_from_other_pictures(run, tmp_path):
    world, rng = office(), np.random.default_rng(0)

    def visit(name, x, y):
        parked = Route.standing(Pose(*rng.normal((x, y, 0), 0.05)))
        save(tmp_path / name, render(next(sweeps(world, parked, seed=rng.integers(99))).scan))

    for label, place in {"lab": (-5, -2), "hall": (3.3, -1.5), "store": (0.7, 3.2)}.items():
        for number in range(5):
            visit(f"places/{label}/{number}.png", *place)
    visit("a.png", -5, -2)
    visit("b.png", -4, 0.3)
    save(tmp_path / "$c^$.png", cv2.resize(BACKGROUND, (480, 480)))
    lines = run("recognize places a.png b.png $c^$.png --figure match.png").splitlines()
    answers = [line.partition(" (")[0] for line in lines]
    assert answers == ["a.png: lab", "b.png: unknown", "$c^$.png: not of this kind"]
    assert "(nearest " in lines[1]
    assert is_drawn("match.png")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("decompose matrix.npy -o out --components 2", "--components does not apply"),
        ("decompose frames -o out --every 0", "--every"),
        ("decompose frames -o out --size 0", "--size"),
        ("embed frames -o frames/3.png", "would overwrite the input"),
        ("embed unread -o plot.txt", ".png, .svg or .pdf"),
        ("embed frames --neighbours 18", "frames: neighbours must be"),
        ("recognize frames frames/0.png", "no sub-folders"),
        ("recognize . frames/0.png", ".: a gallery needs two labels or more"),
        ("recognize --figure a.png ." + " frames/0.png" * 13, "at most 12 queries"),
        ("recognize . frames/0.png --figure frames/1.png", "would overwrite the input"),
    ],
)
def test_a_mistake_is_named(run, line, cause):
    assert cause in run(line, code=1)


def test_the_default_solver_loads_nothing_of_the_toolbox():
    code = "import sys; from rpca_map_cleaner import rpca; rpca([[1.0]]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    names = {name.removeprefix("rpca_map_cleaner.lowrank.") for name in loaded}
    assert "pursuit" in names
    assert not names & {"classic", "pca", "recognition", "embedding", "scipy", "matplotlib"}


def test_decompose_never_writes_over_its_input(run, tmp_path):
    before = (tmp_path / "matrix.npy").rename("sparse.npy").read_bytes()
    assert "would overwrite the input" in run("decompose sparse.npy -o .", code=1)
    assert (tmp_path / "sparse.npy").read_bytes() == before


@pytest.mark.parametrize(
    ("module", "line", "hint"),
    [
        ("matplotlib", "decompose matrix.npy -o out", "pip install matplotlib"),
        ("sklearn", "embed frames", "pip install scikit-learn"),
    ],
)
@pytest.mark.usefixtures("run")
def test_a_missing_extra_is_named(module, line, hint):
    code = (
        f"import sys; sys.modules['{module}'] = None; "
        "from rpca_map_cleaner.cli.main import main; sys.exit(main())"
    )
    result = subprocess.run([sys.executable, "-c", code, *line.split()], capture_output=True)
    assert result.returncode == 1
    assert hint in result.stderr.decode()
    assert b"Traceback" not in result.stderr


@pytest.mark.usefixtures("run")
def test_an_old_rosbags_gets_a_hint_that_upgrades_it_and_holds_numpy(tmp_path):
    (tmp_path / "rosbags-0.11.6.dist-info").mkdir()
    (tmp_path / "rosbags-0.11.6.dist-info/METADATA").write_text("Name: rosbags\nVersion: 0.11.6\n")
    (tmp_path / "drive.bag").write_bytes(b"#ROSBAG V2.0\n")
    code = "from rpca_map_cleaner.cli.main import main; main(['clean', 'drive.bag', '-o', 'out'])"
    hint = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "0.11.6 is installed" in hint
    assert f"{sys.executable} -m pip install 'rosbags>=0.11.7' numpy=={np.__version__}" in hint


def test_a_shorter_run_is_not_mixed_with_earlier_frames(run, tmp_path):
    save(tmp_path / "out/2024.png", BACKGROUND)  # not among the frames, so not in the way
    run("decompose frames -o out")
    assert "left from a run with more frames" in run("decompose frames --every 2 -o out", code=1)
