import pytest
from ros_rig import Cleaner, Rig  # skips this folder where there is no ROS

from rpca_map_cleaner.ros.rig import stop


@pytest.fixture
def rig():
    with Rig() as running:
        yield running


@pytest.fixture
def start_cleaner(rig, tmp_path):
    """Start the node. Whatever the test does to it, it must still exit cleanly afterwards."""
    started = []

    def start(*ros_arguments, **parameters):
        started.append(Cleaner(rig, tmp_path, *ros_arguments, **parameters))
        return started[-1]

    yield start
    for cleaner in started:
        code = stop(cleaner.process)
        print(cleaner.log)
        assert code == 0
        assert "Traceback" not in cleaner.log
