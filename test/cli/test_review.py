"""How the command `review` starts and ends. The page and its server have tests of their own."""

import threading
import webbrowser
from pathlib import Path
from types import SimpleNamespace

import pytest
from scenes import Scene

from rpca_map_cleaner import save_map
from rpca_map_cleaner.cli.main import main
from rpca_map_cleaner.review.server import ReviewServer


@pytest.fixture
def review(tmp_path, monkeypatch, capsys):
    """Run the command, and press Ctrl-C as soon as it serves."""

    def interrupt(server):
        raise KeyboardInterrupt

    def run(flags="--no-browser", code=0):
        threads = set(threading.enumerate())
        assert main(["review", "map.yaml", "-o", "a.yaml", *flags.split()]) == code
        for thread in set(threading.enumerate()) - threads:
            thread.join()
        output = capsys.readouterr()
        return output.err if code else output.out

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(ReviewServer, "serve_forever", interrupt)
    save_map(Scene(side=4).room(-1, -1, 1, 1).grid, "map.yaml")
    return run


def test_it_resumes_the_edits_beside_its_output(review):
    assert "Starting a_edits.yaml afresh" in review()
    Path("a_edits.yaml").write_text("edits: []")
    assert "Resuming a_edits.yaml" in review()


@pytest.mark.parametrize("name", ["a.yaml", "a_keepout.yaml"])
def test_a_file_in_the_way_is_named_before_the_user_starts_work(review, name):
    Path(name).write_text("amcl: mine")
    assert f"{name}: is not a map" in review(code=1)


@pytest.mark.parametrize(
    ("platform", "display", "flags", "pages"),
    [
        ("linux", ":0", "", 1),
        ("linux", ":0", "--no-browser", 0),
        ("linux", "", "", 0),
        ("darwin", "", "", 1),
    ],
)
def test_a_browser_opens_only_on_a_display(review, monkeypatch, platform, display, flags, pages):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    monkeypatch.setattr("rpca_map_cleaner.cli.review.sys", SimpleNamespace(platform=platform))
    monkeypatch.setenv("DISPLAY", display)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    address = review(flags).split()[1]
    assert opened == [address] * pages
