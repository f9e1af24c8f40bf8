"""The edits file, and the keep-out mask that it gives."""

import os
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from ..cleaning.edits.entries import Edits
from ..errors import InputError
from ..grid import Grid
from .atomic import has_content, write_files
from .maps import Stage, map_paths, save_map, stage_of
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


def own_edits(map_path: Path) -> Edits | None:
    """Return the edits that are in the reviewed map at `map_path`, and are applied to it again."""
    if not (stage_of(map_path).reviewed and edits_path_of(map_path).exists()):
        return None
    return replace(load_edits(edits_path_of(map_path)), fingerprint=())  # of the map before them


def lie_beside(edits: Edits, map_path: Path) -> bool:
    """Say whether these edits are the ones that later commands find beside the map."""
    with suppress(InputError):
        if has_content(path := edits_path_of(map_path)):
            beside = load_edits(path)
            return (beside.entries, beside.settings) == (edits.entries, edits.settings)
    return False


def keepout_path(map_path: Path) -> Path:
    """Return NAME_keepout.yaml for NAME.yaml, or the same for an image."""
    return map_path.with_stem(f"{map_path.stem}_keepout")


def keepout_to_write(keepout: Grid | None, grid: Grid, map_path: Path) -> Grid | None:
    """Return `keepout`, or a blank mask if an earlier one would go on barring the way."""
    if keepout is None and map_paths(keepout_path(map_path))[1].exists():
        return grid.with_cells(np.zeros_like(grid.cells))
    return keepout


def save_edited(
    grid: Grid,
    keepout: Grid | None,
    path: Path,
    edits: Edits | None,
    *,
    finished: bool,
    edits_path: Path | None = None,
    overwrite: bool = True,
) -> Path | None:
    """Save a map, its mask, and its `edits` if they have a path. Return the mask's YAML, if any."""
    is_reviewed = bool(edits and (edits_path == edits_path_of(path) or lie_beside(edits, path)))
    save_map(grid, path, overwrite=overwrite, stage=Stage(finished, is_reviewed))
    if mask := keepout_to_write(keepout, grid, path) if edits else keepout:
        save_map(mask, keepout_path(path))
    if edits and edits_path:
        write_files({edits_path: encode_edits(edits)})
    return map_paths(keepout_path(path))[1] if mask else None
