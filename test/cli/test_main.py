"""What all commands share: their help, and how they end."""

import signal

import cv2
import numpy as np
import pytest

from rpca_map_cleaner.cli import clean
from rpca_map_cleaner.cli.main import main


@pytest.fixture
def run_instead_of_cleaning(monkeypatch):
    def run(work):
        monkeypatch.setattr(clean, "run", lambda arguments: work())
        return main(["clean", "map.yaml", "-o", "a.yaml"])

    return run


@pytest.mark.parametrize(
    "allocate",
    [lambda: np.empty(2**60, np.uint8), lambda: cv2.resize(np.zeros((1, 1)), (2**28, 2**28))],
    ids=["numpy", "OpenCV"],
)
def test_too_little_memory_gets_one_line(run_instead_of_cleaning, capsys, allocate):
    assert run_instead_of_cleaning(allocate) == 1
    assert capsys.readouterr().err == "rpca-map: the input needs more memory than is free\n"


def test_a_fault_of_ours_keeps_its_traceback(run_instead_of_cleaning):
    with pytest.raises(ZeroDivisionError):
        run_instead_of_cleaning(lambda: 1 / 0)


def test_ctrl_c_ends_as_in_the_shell(run_instead_of_cleaning):
    assert run_instead_of_cleaning(lambda: signal.default_int_handler(signal.SIGINT, None)) == 130


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("export", "--format {mesh,heightmap}"),
        ("clean", "bare map image (default: 0.05)"),
        ("decompose", "longer side (default: as they are)"),
        ("decompose", "rpca-map clean"),
        ("embed", "longer side (default: 64)"),
    ],
)
def test_the_help_has_choices_defaults_and_advice(capsys, monkeypatch, command, words):
    monkeypatch.setenv("COLUMNS", "999")
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert words in " ".join(capsys.readouterr().out.split())
