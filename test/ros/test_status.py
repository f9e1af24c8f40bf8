from types import SimpleNamespace

import pytest
from diagnostic_msgs.msg import DiagnosticArray

from rpca_map_cleaner.ros.status import Status


@pytest.fixture
def status(rig):
    return Status(rig.node)


@pytest.fixture
def shown(rig, status, monkeypatch):
    """Report a problem at each time, in seconds, and return all that /diagnostics has said."""
    reports = rig.listen(DiagnosticArray, "/diagnostics", 100)
    clock = SimpleNamespace(monotonic=lambda: clock.now, now=0)
    monkeypatch.setattr("rpca_map_cleaner.ros.status.time", clock)

    def show(problems):
        for seconds, problem in [*problems.items(), (1000, "the end")]:
            clock.now = seconds
            status.report("fine", problem, {})
        rig.wait("the end", lambda: reports and reports[-1].status[0].message == "the end")
        return [report.status[0].message for report in reports[:-1]]

    return show


def test_a_report_goes_out_each_second(shown):
    assert shown({0: "", 0.5: "", 1: ""}) == ["fine", "fine"]


def test_a_warning_is_logged_once_and_fades(status, shown, capfd):
    status.warn("slipped")
    status.warn("slipped")
    assert shown({0: "", 5: "", 11: "", 12: ""}) == ["slipped"] * 3 + ["fine"]
    assert capfd.readouterr().err.count("slipped") == 1


def test_a_problem_is_logged_once_and_shown_while_it_lasts(shown, capfd):
    assert shown({0: "stuck", 20: "stuck", 21: "stuck", 22: "lost", 23: ""}) == [
        *["stuck"] * 3,
        "lost",
        "fine",
    ]
    lines = [line for line in capfd.readouterr().err.splitlines() if "[WARN]" in line]
    assert [line.rpartition(": ")[2] for line in lines] == ["stuck", "lost", "the end"]
