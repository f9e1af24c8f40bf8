"""Photograph the review page, on a simulated survey.

After `make test-page`, run it as `PYTHONPATH=test python docs/images/review.py`.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from page_rig import chromium, reviewing

from rpca_map_cleaner import save_map
from rpca_map_cleaner.sim.buildings import office
from rpca_map_cleaner.sim.survey import surveyed_map

if __name__ == "__main__":
    picture = Path(__file__).resolve().with_suffix(".png")
    with TemporaryDirectory() as folder, chromium() as browser:
        save_map(surveyed_map(office()), source := Path(folder, "office.yaml"))
        with reviewing(browser, source, "-o", Path(folder, "final.yaml")) as page:
            page.press("3", "w")
            page.drag((7.9, -0.25), (7.9, -1.4))
            page.press("f")
            page.drag((5.5, 0.4), (7.1, -1.1))
            page.press("o")
            page.drag((-3.7, 4.3), (-1.7, 2.9))
            page.press("x")
            page.click((2.3, -5.3))
            page.tab.screenshot(path=picture)
