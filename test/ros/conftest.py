from importlib.util import find_spec

import pytest

if find_spec("rclpy"):
    from ros_rig import Cleaner, Rig

    from rpca_map_cleaner.ros.sandbox import stop
else:  # a skip raised here would make pytest 7 skip every other folder too
    collect_ignore_glob = ["test_*.py"]

    def pytest_terminal_summary(terminalreporter):
        terminalreporter.write_line("test/ros was left out: it needs ROS 2; `make test` sets it up")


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
