"""Write docs/settings.md and config/cleaner.yaml from the declarations. Run by `make settings`."""

import json
from collections.abc import Iterator
from pathlib import Path

from rpca_map_cleaner.declaration import Declaration
from rpca_map_cleaner.ros.settings import CLEANER_GROUPS, SimSettings, WorldMapSettings

CHECKOUT = Path(__file__).resolve().parents[1]
ORIGIN = "Written by `make settings` from the declarations in the source."
INTRODUCTION = f"""\
# Settings

<!-- {ORIGIN} -->

A setting has one name everywhere: `robot_radius` is the ROS parameter and the field in Python, and
`--robot-radius` is the flag of `rpca-map`. The parameters of `map_cleaner` can be changed while it
runs; [config/cleaner.yaml](../config/cleaner.yaml) lists them with their defaults."""
TITLES = {
    "NodeSettings": "The node (no flags)",
    "Settings": "Cleaning a map",
    "ScanSettings": "Scans",
    "ImageSettings": "Images",
    "ExportSettings": "Gazebo export",
    "SimSettings": "sim_lidar (no flags)",
    "WorldMapSettings": "world_map (no flags)",
}


def allowed(declared: Declaration) -> str:
    if declared.limits:
        low, high = declared.limits
        return f"{low:g} to {high:g} {declared.unit}".rstrip()
    return ", ".join(declared.choices)


def reference_page() -> Iterator[str]:
    yield INTRODUCTION
    for group in (*CLEANER_GROUPS, SimSettings, WorldMapSettings):
        yield f"\n## {TITLES[group.__name__]}\n\n{group.__doc__}\n"
        yield "| Name | Default | Range | Meaning |\n| --- | --- | --- | --- |"
        for name, declared in group.declarations().items():
            default = json.dumps(declared.default)
            yield f"| `{name}` | `{default}` | {allowed(declared)} | {declared.help} |"


def parameter_file() -> Iterator[str]:
    yield "# The parameters of map_cleaner, at their defaults. Copy this file to change them."
    yield f"# {ORIGIN}\n/**:\n  ros__parameters:"
    for group in CLEANER_GROUPS:
        yield ""
        for name, declared in group.declarations().items():
            yield f"    # {declared.help}" + (f" ({span})" if (span := allowed(declared)) else "")
            yield f"    {name}: {json.dumps(declared.default)}"


def files() -> dict[Path, str]:
    """Return what each generated file should hold."""
    writers = {"docs/settings.md": reference_page, "config/cleaner.yaml": parameter_file}
    return {CHECKOUT / name: "\n".join(lines()) + "\n" for name, lines in writers.items()}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, "utf-8")
