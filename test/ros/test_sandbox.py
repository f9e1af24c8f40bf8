"""What keeps the demo apart from robots and other demos, and ends it if it cannot go on."""

import os
import sys

import pytest

from rpca_map_cleaner import MapCleanerError
from rpca_map_cleaner.ros import demo, sandbox


def test_a_wait_has_a_limit(rig, monkeypatch):
    monkeypatch.setattr(sandbox, "TIMEOUT", 0)
    with pytest.raises(MapCleanerError, match="in vain for a miracle"):
        rig.wait("a miracle", lambda: None)


def test_a_wait_ends_when_a_node_fails(rig):
    rig.run([sys.executable, "-c", "raise SystemExit(1)"])
    with pytest.raises(MapCleanerError, match="a node failed"):
        rig.wait("a miracle", lambda: None)


@pytest.mark.usefixtures("rig")
def test_two_sandboxes_never_share_a_domain(monkeypatch):
    monkeypatch.setattr(sandbox, "PRIVATE_DOMAINS", [int(os.environ["ROS_DOMAIN_ID"])])
    with pytest.raises(MapCleanerError, match="in use"):
        sandbox.Sandbox()


def test_humble_is_kept_on_loopback_by_its_own_variable(monkeypatch):
    monkeypatch.setenv("ROS_DISTRO", "humble")
    monkeypatch.setenv("ROS_LOCALHOST_ONLY", "0")
    with sandbox.Sandbox():
        assert os.environ["ROS_LOCALHOST_ONLY"] == "1"


def test_the_demo_does_not_take_a_refusal_for_a_path(rig, start_cleaner):
    start_cleaner()
    with pytest.raises(MapCleanerError, match="no map has been cleaned"):
        demo._ask(rig, "save")
