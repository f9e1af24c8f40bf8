"""Tell which files make up an input."""

from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from . import map_yaml
from .bags.files import METADATA, storage_files
from .map_yaml import map_yamls_beside, read_map_yaml
from .pictures import pictures_in


def input_files(path: Path) -> list[Path]:
    """Return every file that belongs to the input, so that no output is written over one."""
    files = [path]
    with suppress(InputError):  # reported when the input is read
        if splits := storage_files(path):
            files += [*splits, splits[0].with_name(METADATA)]
        elif path.suffix.lower() in map_yaml.SUFFIXES:
            files.append(read_map_yaml(path).image)
        elif path.is_dir():
            files += pictures_in(path)
        else:  # an image's own YAML is the only record of its scale and origin
            files += [file for file, of in map_yamls_beside(path).items() if of.name == path.name]
    return files
