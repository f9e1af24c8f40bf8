"""Draw the pictures of the README and of method.md from a simulated survey."""

from pathlib import Path

import cv2
import numpy as np

from rpca_map_cleaner import clean
from rpca_map_cleaner.formats.report import draw_report
from rpca_map_cleaner.formats.shades import to_shades
from rpca_map_cleaner.sim.buildings import office
from rpca_map_cleaner.sim.survey import surveyed_map

FOLDER = Path(__file__).parent

result = clean(surveyed_map(office(angle=np.radians(12))))
x, y, width, height = cv2.boundingRect(np.uint8(result.source.cells >= 0))
pair = [
    to_shades(grid.cells[y : y + height, x : x + width]) for grid in (result.source, result.grid)
]
picture = np.hstack([pair[0], np.full((height, 4), 255, np.uint8), pair[1]])
cv2.imwrite(str(FOLDER / "before_after.png"), picture.repeat(2, axis=0).repeat(2, axis=1))
cv2.imwrite(str(FOLDER / "report.png"), draw_report(result))
