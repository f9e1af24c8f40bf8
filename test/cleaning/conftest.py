import pytest
from scenes import Scene


@pytest.fixture(params=[0, 17, 45, 71])
def fine(request):
    """A room of 6 x 5 m whose right wall runs through (0, 0), in cells that can show a crack."""
    return Scene(0.05, request.param, side=14).room(-6, -2.5, 0, 2.5)
