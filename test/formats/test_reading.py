import pytest

from rpca_map_cleaner.errors import InputError
from rpca_map_cleaner.formats.reading import reading


@pytest.mark.parametrize("error", [OSError(5, "worn out", "other.pgm"), OSError("worn out")])
def test_a_system_error_gives_the_file_and_the_cause(error):
    with pytest.raises(InputError) as raised, reading("map.yaml"):
        raise error
    assert str(raised.value) == "map.yaml: cannot be read (worn out)"
