"""Install the package in each way that users do, and run it away from the checkout.

These download from the package index, so only `make test-install` runs them.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from rpca_map_cleaner import load_map, save_map
from rpca_map_cleaner.sim.buildings import office
from rpca_map_cleaner.sim.lidar import NO_FAULTS
from rpca_map_cleaner.sim.survey import surveyed_map

pytestmark = pytest.mark.install

CHECKOUT = Path(__file__).parents[1]
PACKAGE = "rpca_map_cleaner"
COLCON = ["colcon-core", "colcon-ros", "colcon-bash", "colcon-test-result"]


def run(*command, cwd, succeeds=True):
    """Run a command without this environment's ROS or library paths, and return all its output."""
    hidden = ("PYTHONPATH", "LD_LIBRARY_PATH", "_ROS_WHEELS_BOOTSTRAP_COMPLETE")
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    done = subprocess.run(
        command, cwd=cwd, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    assert (done.returncode == 0) == succeeds, done.stdout
    return done.stdout


def check_main_job(folder, *command):
    save_map(noisy := surveyed_map(office(0.3)), folder / "map.yaml")
    run(*command, "clean", "map.yaml", "-o", "clean.yaml", cwd=folder)
    cleaned = load_map(folder / "clean.yaml")
    faultless = surveyed_map(office(0.3), NO_FAULTS).cells
    assert (cleaned.cells != faultless).sum() < 0.7 * (noisy.cells != faultless).sum()
    run(*command, "export", "map.yaml", "-o", "world", cwd=folder)
    assert (folder / "world/walls.stl").stat().st_size > 1000


def check_page_is_in(prefix):
    installed = {file.name for file in prefix.glob(f"lib/*/*/{PACKAGE}/review/page/*")}
    assert installed == {file.name for file in (CHECKOUT / PACKAGE / "review/page").iterdir()}


@pytest.fixture
def clone(tmp_path):
    """The last commit, as the source folder of a workspace."""
    run("git", "clone", CHECKOUT, tmp_path / "src" / PACKAGE, cwd=tmp_path)
    return tmp_path / "src" / PACKAGE


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    """The bin folder of an environment without ROS. The tests share its libraries, to save time.

    It has the machine's default Python, which may be newer than any that rclpy is built for.
    """
    folder = tmp_path_factory.mktemp("venv")
    run("python3", "-m", "venv", folder, cwd=folder)
    return folder / "bin"


@pytest.fixture
def pip(venv, tmp_path):
    yield lambda *words: run(venv / "pip", *words, cwd=tmp_path)
    run(venv / "pip", "uninstall", "--yes", PACKAGE, cwd=tmp_path)


def test_a_built_wheel_works_without_ros_or_extras(pip, venv, clone, tmp_path):
    pip("wheel", "--no-deps", clone)
    shutil.rmtree(clone)
    pip("install", "--no-compile", *tmp_path.glob("*.whl"))
    check_main_job(tmp_path, venv / "rpca-map")
    check_page_is_in(venv.parent)
    assert run(venv / "map_cleaner", cwd=tmp_path, succeeds=False).startswith(
        "map_cleaner: needs ROS"
    )


def test_pip_installs_from_git(pip, venv, tmp_path):
    pip("install", "--no-compile", f"git+{CHECKOUT.as_uri()}")
    check_main_job(tmp_path, venv / "rpca-map")


def test_colcon_builds_a_package_that_runs_and_passes_its_tests(pip, venv, clone, tmp_path):
    pip("install", "--no-compile", f"{clone}[test]", *COLCON)
    pip("uninstall", "--yes", PACKAGE)  # leaves its libraries, as rosdep would have installed them
    run(venv / "colcon", "build", cwd=tmp_path)
    prefix = tmp_path / "install" / PACKAGE
    for source in (
        *clone.glob("launch/*.py"),
        *clone.glob("config/*"),
        *clone.glob("examples/*"),
        clone / "package.xml",
    ):
        assert (prefix / "share" / PACKAGE / source.relative_to(clone)).is_file()
    assert (prefix / "share/ament_index/resource_index/packages" / PACKAGE).is_file()
    check_page_is_in(prefix)
    for node in ("map_cleaner", "sim_lidar", "world_map"):
        assert os.access(prefix / "lib" / PACKAGE / node, os.X_OK)
    check_main_job(tmp_path, "bash", "-c", '. install/setup.bash && rpca-map "$@"', "bash")

    # The whole suite again, this time without ROS and without the optional libraries.
    run(venv / "colcon", "test", "--return-code-on-test-failure", cwd=tmp_path)
    summary = run(venv / "colcon", "test-result", cwd=tmp_path)
    tests, skipped = map(int, re.search(r"Summary: (\d+) tests.* (\d+) skipped", summary).groups())
    assert skipped < tests / 2
