"""Parse a small YAML file, with errors that name the cause."""

import re
from pathlib import Path
from typing import Any

import yaml

from ..errors import InputError

_QUOTED_WINDOWS_PATH = re.compile(rb'"[A-Za-z]:\\.*"')


def read_yaml(path: Path, max_bytes: int, loader: Any) -> Any:
    """Return the document at `path`."""
    with path.open("rb") as file:
        content = file.read(max_bytes + 1)
    if len(content) > max_bytes:
        raise InputError(f"is larger than {max_bytes:,} bytes, so it is another kind of file")
    # nav2's parser takes tabs, and Windows' "Copy as path" gives backslashes in double quotes.
    content = _QUOTED_WINDOWS_PATH.sub(lambda path: path[0].replace(b"\\", b"/"), content)
    try:
        return yaml.load(content.replace(b"\t", b" "), loader)
    except yaml.MarkedYAMLError as error:
        line = f" in line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"is not valid YAML{line}: {error.problem}") from error
    except yaml.YAMLError as error:
        raise InputError("is not UTF-8 text; save it with that encoding") from error
    except ValueError as error:  # what looks like a date or a number, and is none
        raise InputError(f"is not valid YAML: {error}") from error
    except RecursionError as error:
        raise InputError("is nested too deeply") from error
