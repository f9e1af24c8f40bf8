"""The edits file, and the keep-out mask that it gives."""

import os
from collections import Counter
from filecmp import cmp
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from ..cleaning.edits.entries import Edits
from ..grid import Grid
from .atomic import has_content
from .maps import map_paths, save_map
from .reading import reading
from .yaml_text import read_yaml

MAX_BYTES = 2**22
HEADING = b"# Corrections to a map, in metres of its frame: rpca-map clean --edits FILE\n"


class _Loader(yaml.SafeLoader):
    """Of a key that is given twice PyYAML takes the last, which would lose edits unseen."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = [str(key.value) for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
        for name, count in Counter(names).items():
            if count > 1:
                raise ValueError(f"it has {name!r} twice, from line {node.start_mark.line + 1} on")
        return super().construct_mapping(node, deep)


def load_edits(path: str | os.PathLike[str]) -> Edits:
    """Read an edits file."""
    with reading(Path(path)):
        return Edits.of(read_yaml(Path(path), MAX_BYTES, _Loader))


def encode_edits(edits: Edits) -> bytes:
    """Return the file's bytes, with a line for each edit."""

    def flow(value: object) -> str:
        return yaml.safe_dump(value, default_flow_style=True, width=MAX_BYTES).split("\n")[0]

    document = edits.document
    entries = [
        f"\n  - {kind}: {flow(at)}" for each in document["edits"] for kind, at in each.items()
    ]
    texts = {key: " " + flow(value) for key, value in document.items()}
    texts["edits"] = "".join(entries) or " []"
    return HEADING + "".join(f"{key}:{text}\n" for key, text in texts.items()).encode()


def edits_path_of(map_path: Path) -> Path:
    """Return NAME_edits.yaml, where `review` keeps the edits of the map NAME."""
    return map_path.with_name(f"{map_path.stem}_edits.yaml")


def lie_beside(edits_path: Path | None, map_path: Path) -> bool:
    """Say whether these edits are the ones that later commands find beside the map."""
    beside = edits_path_of(map_path)
    return edits_path is not None and has_content(beside) and cmp(edits_path, beside, shallow=False)


def keepout_path(map_path: Path) -> Path:
    """Return NAME_keepout.yaml for NAME.yaml, or the same for an image."""
    return map_path.with_stem(f"{map_path.stem}_keepout")


def keepout_to_write(keepout: Grid | None, grid: Grid, map_path: Path) -> Grid | None:
    """Return `keepout`, or a blank mask if an earlier one would go on barring the way."""
    if keepout is None and map_paths(keepout_path(map_path))[1].exists():
        return grid.with_cells(np.zeros_like(grid.cells))
    return keepout


def save_keepout(keepout: Grid | None, grid: Grid, map_path: Path) -> Path | None:
    """Save the mask of the map `grid` beside it, and return its YAML's path, if it needs one."""
    if (mask := keepout_to_write(keepout, grid, map_path)) is None:
        return None
    save_map(mask, keepout_path(map_path))
    return map_paths(keepout_path(map_path))[1]
