import os
import signal
import subprocess
import sys
from itertools import count

import numpy as np
import pytest

from rpca_map_cleaner import Grid, load_map, save_map
from rpca_map_cleaner.errors import OutputError
from rpca_map_cleaner.formats.atomic import new_path, refuse_overwriting, write_files

OLD = Grid(np.zeros((3, 4), np.int8), 0.05)
NEW = Grid(np.full((300, 200), 100), 0.1, (1, 2, 0))
SAVE_NEW = "save_map(Grid(np.full((300, 200), 100), 0.1, (1, 2, 0)), sys.argv[1])"


def save_in_process(path, trap):
    imports = "import os, resource, sys, numpy as np\nfrom rpca_map_cleaner import Grid, save_map"
    command = [sys.executable, "-c", f"{imports}\n{trap}\n{SAVE_NEW}", path]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_kill_before_any_rename_leaves_the_old_or_the_new_map(tmp_path):
    path, outcomes = tmp_path / "map.yaml", []
    for step in count():
        save_map(OLD, path)
        trap = (
            f"steps = iter(range({step}, -1, -1))\n"
            "sys.addaudithook(lambda event, _: event == 'os.rename' and not next(steps) "
            "and os.kill(os.getpid(), 9))"
        )
        code = save_in_process(path, trap).returncode
        outcomes.append([OLD, NEW].index(load_map(path)))
        if code == 0:
            break
        assert code == -signal.SIGKILL
    assert outcomes == sorted(outcomes)
    assert (outcomes[0], outcomes[-1]) == (0, 1)


def test_a_full_disk_leaves_the_old_map_and_no_litter(tmp_path):
    save_map(OLD, tmp_path / "map.yaml")
    full = "resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))"
    assert "OutputError" in save_in_process(tmp_path / "map.yaml", full).stderr
    assert load_map(tmp_path / "map.yaml") == OLD
    assert sorted(path.name for path in tmp_path.iterdir()) == ["map.pgm", "map.yaml"]


def test_saving_again_keeps_permissions_and_leaves_no_litter(tmp_path):
    save_map(OLD, tmp_path / "map.yaml")
    (tmp_path / "map.yaml").chmod(0o600)
    save_map(NEW, tmp_path / "map.yaml")
    assert (tmp_path / "map.yaml").stat().st_mode & 0o777 == 0o600
    assert sorted(path.name for path in tmp_path.iterdir()) == ["map.pgm", "map.yaml"]


def test_no_file_is_replaced_unless_all_can_be(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    (tmp_path / "b").mkdir()
    with pytest.raises(OutputError, match="b: is not a plain file"):
        write_files({tmp_path / "a": b"new", tmp_path / "b": b"new"})
    assert (tmp_path / "a").read_bytes() == b"old"


def test_new_path_appears_only_on_success(tmp_path):
    def write(then):
        with new_path(tmp_path / "bag") as draft:
            draft.write_text("data")
            then()

    with pytest.raises(ZeroDivisionError):
        write(lambda: 1 / 0)
    assert not list(tmp_path.iterdir())
    write(lambda: None)
    assert (tmp_path / "bag").read_text() == "data"


def test_an_input_is_known_under_any_name(tmp_path):
    source = tmp_path / "in.pgm"
    source.touch()
    (tmp_path / "soft").symlink_to(source)
    (tmp_path / "here").symlink_to(tmp_path)
    os.link(source, tmp_path / "hard")
    for name in ("soft", "hard", "here/in.pgm", "missing/../in.pgm"):
        with pytest.raises(OutputError, match="would overwrite the input"):
            refuse_overwriting([tmp_path / name], [source])
    refuse_overwriting([tmp_path / "out.pgm"], [source])


def test_two_results_are_not_written_to_one_file(tmp_path):
    with pytest.raises(OutputError, match="two results"):
        refuse_overwriting([tmp_path / "a", tmp_path / "missing/../a"], [])


def test_files_reach_the_disk_before_they_get_their_names(tmp_path, monkeypatch):
    named = []
    monkeypatch.setattr(os, "fsync", lambda _: named.append(sorted(tmp_path.glob("[ab]"))))
    write_files({tmp_path / "a": b"data"})
    with new_path(tmp_path / "b") as draft:
        draft.write_text("data")
    assert named == [[], [tmp_path / "a"]]
