"""The files that repeat what the source declares must agree with it."""

import re
import runpy
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import yaml

from rpca_map_cleaner import __version__
from rpca_map_cleaner.ros.settings import CLEANER_GROUPS

CHECKOUT = Path(__file__).parents[1]


def test_the_settings_page_and_the_parameter_file_are_current():
    for path, text in runpy.run_path(str(CHECKOUT / "docs/make_settings.py"))["files"]().items():
        assert path.read_text("utf-8") == text, f"{path.name} is out of date; run: make settings"


def test_the_parameter_file_holds_each_default_under_a_name_of_its_own():
    values = yaml.safe_load((CHECKOUT / "config/cleaner.yaml").read_bytes())["/**"]
    declared = [entry for group in CLEANER_GROUPS for entry in group.declarations().items()]
    assert max(Counter(name for name, _ in declared).values()) == 1
    assert values["ros__parameters"] == {name: entry.default for name, entry in declared}


def test_formats_drives_nothing_and_draws_nothing():
    outside = r"from \.+((?:cleaning|evidence|tracking|lowrank|loading|reports|gazebo)[\w.]*) "
    sources = (CHECKOUT / "rpca_map_cleaner/formats").rglob("*.py")
    imported = {name for path in sources for name in re.findall(outside, path.read_text("utf-8"))}
    assert imported == {"cleaning.edits.entries"}  # the type that an edits file holds


def test_pip_and_colcon_give_the_version_of_the_source():
    assert ElementTree.parse(CHECKOUT / "package.xml").findtext("version") == __version__
    assert f'version="{__version__}"' in (CHECKOUT / "setup.py").read_text("utf-8")
