"""Clean 2D lidar maps with Robust PCA."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import clean
    from .cleaning.settings import Settings
    from .errors import MapCleanerError
    from .formats.maps import save_map
    from .grid import Grid
    from .loading.maps import load_map
    from .lowrank.pca import pca
    from .lowrank.pursuit import rpca

__all__ = ["Grid", "MapCleanerError", "Settings", "clean", "load_map", "pca", "rpca", "save_map"]
__version__ = "0.1.0"

# Loaded on first use, so that the node can set its thread count before numpy starts.
_HOMES = {
    "Grid": ".grid",
    "MapCleanerError": ".errors",
    "Settings": ".cleaning.settings",
    "clean": ".api",
    "load_map": ".loading.maps",
    "pca": ".lowrank.pca",
    "rpca": ".lowrank.pursuit",
    "save_map": ".formats.maps",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
