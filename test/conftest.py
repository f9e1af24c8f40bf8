import sys
from pathlib import Path

import pytest

# For the helper modules here and in bench/; Humble's pytest has no `pythonpath` option.
sys.path[:0] = [str(folder) for folder in Path(__file__).resolve().parents[:2]]


@pytest.fixture(scope="session")
def shared_data():
    """Public maps and recordings, kept beside the checkout because their licences differ."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data is not beside the checkout")
    return folder
